from tagging.models.answer import Answer, HumanTag, Origin, Source
from tagging.models.connector import Connector, LedgerEntry, LiveRow, Outcome
from tagging.models.imports import ImportedFile, Omission
from tagging.models.operations import Leftover, Worker
from tagging.models.photo import Embedding, Photo, Priority, Status, Upload
from tagging.models.project import Member, Project, Role
from tagging.models.question import Question, Tag, TagPolicy
from tagging.models.run import CalibrationRun, ThresholdChange
from tagging.models.second_look import SecondLook
from tagging.models.sentence import SentenceEmbedding
from tagging.models.webhook import Webhook

__all__ = [
    "Answer",
    "CalibrationRun",
    "Connector",
    "Embedding",
    "HumanTag",
    "ImportedFile",
    "LedgerEntry",
    "Leftover",
    "LiveRow",
    "Member",
    "Omission",
    "Origin",
    "Outcome",
    "Photo",
    "Priority",
    "Project",
    "Question",
    "Role",
    "SecondLook",
    "SentenceEmbedding",
    "Source",
    "Status",
    "Tag",
    "TagPolicy",
    "ThresholdChange",
    "Upload",
    "Webhook",
    "Worker",
]
