"""From input files to transcripts: pairing, stages, tasks and the cluster."""
