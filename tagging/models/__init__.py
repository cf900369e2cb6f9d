from tagging.models.answer import Answer, HumanTag, Origin, Source
from tagging.models.connector import Connector, LedgerEntry, LiveRow, Outcome
from tagging.models.operations import Leftover, Worker
from tagging.models.photo import Embedding, Photo, Priority, Status, Upload
from tagging.models.project import Member, Project, Role
from tagging.models.question import Question, Tag, TagPolicy
from tagging.models.run import CalibrationRun, ThresholdChange
from tagging.models.webhook import Webhook

__all__ = [
    "Answer",
    "CalibrationRun",
    "Connector",
    "Embedding",
    "HumanTag",
    "LedgerEntry",
    "Leftover",
    "LiveRow",
    "Member",
    "Origin",
    "Outcome",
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
    "Webhook",
    "Worker",
]
