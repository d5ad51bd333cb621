"""Ranking and reranking passages."""
