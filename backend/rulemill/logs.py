"""Structured logs: JSON lines, or readable ones on a terminal."""

import logging
import sys

import structlog


def configure_logs() -> None:
    processors = structlog.processors
    shared: list = [structlog.stdlib.add_log_level, processors.TimeStamper(fmt="iso"), processors.format_exc_info]
    # Plain tracebacks, because rich ones list local variables, and so secrets.
    readable = structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processor=readable if sys.stderr.isatty() else processors.JSONRenderer(), foreign_pre_chain=shared
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("rulemill").setLevel(logging.INFO)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    structlog.configure(
        processors=[*shared, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )
