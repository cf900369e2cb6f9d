from typing import Any

from review.demo.install import is_demo
from review.demo.story import Size, Story, is_drawn
from tagging.engine.errors import CertoError
from tagging.management.base import CertoCommand
from tagging.management.commands.process import work_until_done


class Command(CertoCommand):
    help = "Fill the demo's own install, unless it is full. `serve --demo` runs this."

    def handle(self, *args: Any, **options: Any) -> None:
        if not is_demo():
            raise CertoError("Drawn pictures do not belong in a real install; run `certo serve --demo`.")
        if not is_drawn():
            Story(Size()).tell(work_until_done)
