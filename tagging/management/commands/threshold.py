from argparse import ArgumentParser
from typing import Any

import numpy as np

from tagging.engine.method.threshold import curve
from tagging.management.base import CertoCommand
from tagging.models import Project, Question
from tagging.runs import held_out_of
from tagging.thresholds.apply import set_threshold
from tagging.thresholds.plan import Setting, plan_for

MARGINS = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


class Command(CertoCommand):
    help = "Show or set the margin above which suggestions become automatic tags."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True, metavar="SLUG")
        parser.add_argument("--question", metavar="KEY", help="Without it, every question of the project.")
        setting = parser.add_mutually_exclusive_group()
        setting.add_argument(
            "--accuracy", type=float, help="Follow this accuracy, such as 0.96, at each refit."
        )
        setting.add_argument("--margin", type=float, help="Fix the threshold at this margin, from 0 to 1.")

    def handle(self, *args: Any, accuracy: float | None, margin: float | None, **options: Any) -> None:
        questions = Project.objects.named(options["project"]).questions
        for question in [questions.named(options["question"])] if options["question"] else questions.all():
            self.stdout.write(f"{question.key}: {question.instructions}")
            if accuracy is not None or margin is not None:
                setting = Setting(question.target_accuracy if accuracy is None else accuracy, margin)
                change = set_threshold(question, setting)
                self.stdout.write(
                    f"Tagged {change.tagged} photos, and sent {change.reopened} back to people."
                )
            self.show_state(question)
            self.show_table(question)

    def show_state(self, question: Question) -> None:
        plan = plan_for(question, Setting.of(question))
        if plan.threshold is None:
            self.stdout.write(f"Everything goes to people. {plan.missing}")
            return
        how = f"for {question.target_accuracy:.1%} accuracy" if question.fixed_margin is None else "fixed"
        self.stdout.write(f"Threshold: margin {plan.threshold:.3f}, {how}.")
        if question.paused:
            self.stdout.write(f"Automatic tagging is paused. {question.paused}")
        for tag in question.tags.filter(pk__in=plan.held_back):
            self.stdout.write(f"Held back: {tag.key}. {plan.held_back[tag.pk]}")
        for tag in question.tags.filter(pk__in=plan.raised):
            self.stdout.write(f"{tag.key} needs a margin of {plan.raised[tag.pk]:.2f} to be accurate enough.")

    def show_table(self, question: Question) -> None:
        if question.run is None or question.run.summary is None:
            return
        margins = sorted({*MARGINS, question.threshold or 0})
        points = curve(held_out_of(question.run), np.array(margins))
        self.stdout.write(f"\nHeld out, on {question.run.summary['count']} imported or audited photos:")
        self.stdout.write("margin  accuracy  at least  coverage  photos")
        for row, margin in enumerate(margins):
            figures = (
                f"{points.accuracy[row]:8.1%}  {points.lower[row]:8.1%}" if points.tagged[row] else " " * 18
            )
            mark = "  <- threshold" if margin == question.threshold else ""
            self.stdout.write(
                f"{margin:6.3f}  {figures}  {points.coverage[row]:8.1%}  {points.tagged[row]:6d}{mark}"
            )
        self.stdout.write("")
