"""The alphabets and files of taught languages."""
