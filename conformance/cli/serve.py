from conformance.cli import options as o


@o.takes("subject", "cap")
def serve(given: o.Given) -> None:
    from conformance.runner.settings import parse_capabilities
    from conformance.subjects.stdio.server import serve

    # The config file is not read: its subject is likely this very command.
    serve(given["subject"] or "reference", parse_capabilities(given["cap"] or ()))
