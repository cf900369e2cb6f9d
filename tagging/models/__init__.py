from tagging.models.answer import Answer, HumanTag, Origin, Source
from tagging.models.operations import Leftover, Worker
from tagging.models.photo import Embedding, Photo, Priority, Status, Upload
from tagging.models.project import Member, Project, Role
from tagging.models.question import Question, Tag, TagPolicy
from tagging.models.run import CalibrationRun, ThresholdChange

__all__ = [
    "Answer",
    "CalibrationRun",
    "Embedding",
    "HumanTag",
    "Leftover",
    "Member",
    "Origin",
    "Photo",
    "Priority",
    "Project",
    "Question",
    "Role",
    "Source",
    "Status",
    "Tag",
    "TagPolicy",
    "ThresholdChange",
    "Upload",
    "Worker",
]
