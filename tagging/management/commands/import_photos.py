from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tagging.engine.errors import CertoError
from tagging.engine.recipe import read_recipe
from tagging.exports.output import write_file
from tagging.imports import left_out
from tagging.imports.from_path import Import
from tagging.imports.plan import Plan
from tagging.imports.routing import Choices, WhichQuestion
from tagging.imports.sources import labels_entry, open_source
from tagging.management.base import CertoCommand

REASONS_LISTED = 30


class Command(CertoCommand):
    help = "Import photos. Their folder names, or a labels file, become human tags."
    runs_long = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("path", metavar="PATH", help="A folder, a ZIP archive or s3://bucket/prefix.")
        add("--project", required=True, metavar="SLUG", help="It is created if it is new.")
        add("--recipe", metavar="FILE", help="Defines the questions, and which folder means which tag.")
        tags = parser.add_mutually_exclusive_group()
        tags.add_argument("--labels", metavar="FILE", help="Take the tags from this file, not from folders.")
        tags.add_argument("--untagged", action="store_true", help="Read no tags.")
        add("--question", default="", metavar="KEY", help="The question that the tags answer.")
        add("--new-tags", action="store_true", help="Add the tags and questions that the project lacks.")
        add("--in-place", action="store_true", help="Read the originals where they are, and copy none.")
        add("--dry-run", action="store_true", help="Say what would happen, and change nothing.")
        add("--left-out", type=Path, metavar="FILE", help="Save the list of what was left out, as CSV.")

    def handle(self, *args: Any, path: str, **options: Any) -> None:
        asked = Import(
            slug=options["project"],
            recipe=read_recipe(options["recipe"]) if options["recipe"] else None,
            labels=labels_entry(options["labels"]) if options["labels"] else None,
            untagged=options["untagged"],
            in_place=options["in_place"],
            dry_run=options["dry_run"],
            choices=Choices(options["question"], options["new_tags"]),
        )
        try:
            with open_source(path) as source:
                plan = asked.run(source)
        except WhichQuestion as error:
            raise CertoError(f"{error} Name one with --question, or use --untagged.") from error
        for line in (*asked.notes, *describe(plan, asked), *describe_left_out(plan)):
            self.stdout.write(line)
        if options["left_out"]:
            write_file(options["left_out"], map(str.encode, left_out.as_csv(plan.left_out)))


def describe(plan: Plan, asked: Import) -> Iterator[str]:
    if asked.dry_run:
        yield "Dry run: nothing was changed. This is what the import would do."
    known = len(plan.photos) - plan.new_photos
    copies = f", {plan.duplicates:,} copies of the same bytes" if plan.duplicates else ""
    yield f"Photos: {plan.new_photos:,} new, {known:,} already in {asked.slug}{copies}."
    if not asked.untagged:
        source = f" from {' and '.join(plan.sources)}" if plan.sources else ""
        yield f"Human tags{source}: {plan.tag_count:,} new, {plan.already_tagged:,} already given."
    for question in plan.questions:
        if counts := plan.counts(question.key):
            tags = ", ".join(f"{tag or 'none of these'} {count:,}" for tag, count in counts.most_common())
            yield f"  {question.key}{' (a new question)' * question.is_new}: {tags}"
        if question.new_tags and not question.is_new:
            yield f"  New tags of {question.key}: {', '.join(question.new_tags)}"
    if plan.groups:
        yield f"Groups: {len(plan.groups):,} photos, in {len(set(plan.groups.values())):,} groups."
    if plan.automatic:
        yield f"Not taken as human tags: what a model said of {plan.automatic:,} photos."
    if not plan.questions:
        yield "The project has no question yet: import tagged photos, give --recipe, or see its settings."


def describe_left_out(plan: Plan) -> Iterator[str]:
    if plan.left_out:
        yield f"Left out: {len(plan.left_out):,} (--left-out FILE saves the whole list)."
    reasons = left_out.by_reason(plan.left_out)
    for item in reasons[:REASONS_LISTED]:
        yield f"  {item.place}: {item.reason}"
    if len(reasons) > REASONS_LISTED:
        yield f"  … and {len(reasons) - REASONS_LISTED:,} other reasons."
    if plan.needs_new_tags:
        yield "If those names are meant as tags, import again with --new-tags."
