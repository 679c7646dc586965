def main() -> None:
    from memorytalk.cli import main as run_cli

    run_cli()


if __name__ == "__main__":
    main()
