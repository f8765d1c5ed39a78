from advisor_setup.cli.main import run

if __name__ == "__main__":
    run()
