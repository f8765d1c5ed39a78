from advisor_setup.cli.entry import run

if __name__ == "__main__":
    run()
