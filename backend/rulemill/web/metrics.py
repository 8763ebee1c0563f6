"""Prometheus metrics: this process's requests, and what the store and Redis know of all processes."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from rulemill.jobs.service import Service


class Metrics(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service
        self._registry = CollectorRegistry()
        self._registry.register(self)
        self.requests = Histogram(
            "rulemill_request_seconds", "Time to answer", ["route", "status"], registry=self._registry
        )

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        store, scheduler = self._service.store, self._service.scheduler
        workers = scheduler.live_workers()
        yield GaugeMetricFamily("rulemill_workers", "Workers that are alive", value=len(workers or ()))
        is_failing = workers is not None and bool(scheduler.store_fault())
        yield GaugeMetricFamily("rulemill_store_failing", "1 if workers cannot write to the store", value=is_failing)
        queued = GaugeMetricFamily("rulemill_queued_jobs", "Jobs that wait", labels=["queue"])
        for name, queue in scheduler.queues.items() if workers is not None else ():
            queued.add_metric([name], queue.count)
        tasks = GaugeMetricFamily("rulemill_tasks", "Tasks in Label Studio", labels=["project"])
        labelled = GaugeMetricFamily("rulemill_model_labels", "Labels behind the served model", labels=["project"])
        failing, succeeded, seconds = (
            GaugeMetricFamily(f"rulemill_step_{name}", about, labels=["project", "step"])
            for name, about in (
                ("failing", "1 if the step's last run failed"),
                ("last_success_timestamp_seconds", "When the step last succeeded"),
                ("last_duration_seconds", "How long that took"),
            )
        )
        for project in store.projects.all():
            tasks.add_metric([str(project.id)], project.studio_tasks)
            if model := store.models.served(project):
                labelled.add_metric([str(project.id)], model.labelled)
            for run in store.runs.all(project.id):
                for gauge, value in (
                    (failing, bool(run.error)),
                    (succeeded, run.succeeded_at or 0),
                    (seconds, run.seconds),
                ):
                    gauge.add_metric([str(project.id), run.step], value)
        yield from (queued, tasks, labelled, failing, succeeded, seconds)
