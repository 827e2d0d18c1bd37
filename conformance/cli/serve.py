from conformance.cli import options as o


def serve(subject: o.Subject = None, cap: o.Cap = None) -> None:
    """Put a Python subject on stdio, for --subject cmd:..."""
    from conformance.runner.settings import parse_capabilities
    from conformance.subjects.stdio.server import serve

    # The config file is not read: its subject is likely this very command.
    serve(subject or "reference", parse_capabilities(cap or ()))
