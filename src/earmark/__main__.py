from earmark.cli.main import run

run()
