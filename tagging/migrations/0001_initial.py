import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import tagging.models.webhook


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="CalibrationRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("revision", models.BigIntegerField(help_text="The question's revision when the fit began.")),
                ("encoder", models.CharField(max_length=300)),
                (
                    "method",
                    models.CharField(
                        choices=[
                            ("certo", "Certo's method"),
                            ("blended", "Blended prototypes"),
                            ("plain", "Plain prototypes"),
                        ],
                        max_length=10,
                    ),
                ),
                ("tag_ids", models.JSONField(help_text="The tags, in the order of the arrays.")),
                ("calibrated", models.BooleanField()),
                ("examples", models.PositiveIntegerField(help_text="How many human tags it learned from.")),
                (
                    "summary",
                    models.JSONField(
                        help_text="Held-out measurements; empty if no photo measures.", null=True
                    ),
                ),
                ("checks", models.JSONField(default=list)),
                (
                    "folder",
                    models.CharField(
                        blank=True, help_text="Empty once its files are pruned.", max_length=200
                    ),
                ),
                ("seconds", models.FloatField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Connector",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(help_text="database.table.column", max_length=500)),
            ],
        ),
        migrations.CreateModel(
            name="Leftover",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("project_id", models.BigIntegerField()),
                (
                    "sha256",
                    models.CharField(blank=True, help_text="Empty for the whole project.", max_length=64),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Photo",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sha256", models.CharField(max_length=64)),
                ("name", models.CharField(max_length=1000)),
                (
                    "reference",
                    models.CharField(
                        blank=True, help_text="Photos that share it are a group.", max_length=200
                    ),
                ),
                (
                    "location",
                    models.TextField(
                        blank=True, help_text="Where the original is, if it was imported in place."
                    ),
                ),
                ("media_type", models.CharField(max_length=30)),
                ("size", models.BigIntegerField()),
                ("width", models.PositiveIntegerField()),
                ("height", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "turns",
                    models.PositiveSmallIntegerField(
                        default=0, help_text="Clockwise quarter turns that people gave."
                    ),
                ),
                (
                    "preview_turns",
                    models.PositiveSmallIntegerField(help_text="Empty until it has a preview.", null=True),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("pending", "Pending"), ("ready", "Ready"), ("failed", "Failed")],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("failure", models.TextField(blank=True)),
                (
                    "priority",
                    models.SmallIntegerField(choices=[(0, "Fresh"), (1, "Bulk"), (2, "Again")], default=0),
                ),
                (
                    "attempts",
                    models.PositiveSmallIntegerField(default=0, help_text="Claims that no worker finished."),
                ),
                ("claim", models.UUIDField(null=True)),
                ("claimed_until", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Tag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=100)),
                ("sentence", models.TextField()),
                ("retired", models.BooleanField(default=False)),
                (
                    "policy",
                    models.CharField(
                        choices=[
                            ("earned", "Automatic unless it misses the target"),
                            ("person", "Always a person"),
                            ("trusted", "Automatic even if it misses the target"),
                        ],
                        default="earned",
                        max_length=10,
                    ),
                ),
                ("held_back", models.TextField(blank=True, help_text="Why it goes to people, if it does.")),
                (
                    "merged_into",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="merged",
                        to="tagging.tag",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=300, unique=True)),
                ("has_encoder", models.BooleanField(default=False)),
                ("problem", models.TextField(blank=True, help_text="Why its last batch failed, if it did.")),
                ("rate", models.FloatField(default=0, help_text="Photos embedded in the last minute.")),
                ("seen_at", models.DateTimeField()),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="LiveRow",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(help_text="Its id in the live table.", max_length=255)),
                (
                    "image",
                    models.TextField(
                        blank=True, help_text="The image that was fetched, or refused for good."
                    ),
                ),
                (
                    "refusal",
                    models.TextField(blank=True, help_text="Why its image is not a photo, if it is not."),
                ),
                (
                    "value",
                    models.TextField(blank=True, help_text="What its tag column holds; blank for no tag."),
                ),
                (
                    "ours",
                    models.BooleanField(default=False, help_text="Certo is sure that it wrote the value."),
                ),
                ("empty_value", models.TextField(help_text="What taking it back restores.", null=True)),
                (
                    "cleared_at",
                    models.DateTimeField(help_text="When a person was seen to have emptied it.", null=True),
                ),
                (
                    "connector",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rows",
                        to="tagging.connector",
                    ),
                ),
                (
                    "photo",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="tagging.photo",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LedgerEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sha256", models.CharField(db_index=True, help_text="Outlives the photo.", max_length=64)),
                ("before", models.TextField(blank=True)),
                ("after", models.TextField(blank=True)),
                (
                    "outcome",
                    models.CharField(
                        choices=[("unsure", "Unsure"), ("done", "Done"), ("missed", "Missed")],
                        default="unsure",
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "row",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="ledger",
                        to="tagging.liverow",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "ledger entries",
            },
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(unique=True)),
                ("name", models.CharField(max_length=100)),
                ("audit_share", models.FloatField(default=0.03)),
                (
                    "encoder",
                    models.CharField(
                        blank=True, help_text="What its photos are embedded with.", max_length=300
                    ),
                ),
                (
                    "version",
                    models.BigIntegerField(default=0, help_text="Counts its writes; see tagging.locking."),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["name"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("audit_share__range", (0, 1))), name="audit_share_is_a_share"
                    )
                ],
            },
        ),
        migrations.AddField(
            model_name="photo",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="photos",
                to="tagging.project",
            ),
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=100)),
                (
                    "type",
                    models.CharField(
                        choices=[("choice", "Choice"), ("noul", "Yes/no"), ("score", "Score")],
                        default="choice",
                        max_length=10,
                    ),
                ),
                ("instructions", models.TextField()),
                (
                    "method",
                    models.CharField(
                        choices=[
                            ("certo", "Certo's method"),
                            ("blended", "Blended prototypes"),
                            ("plain", "Plain prototypes"),
                        ],
                        default="certo",
                        max_length=10,
                    ),
                ),
                ("crop", models.JSONField(blank=True, null=True)),
                ("detail", models.BooleanField(default=False)),
                (
                    "recipe",
                    models.TextField(
                        blank=True, help_text="The name of the recipe that defined it, if one did."
                    ),
                ),
                ("folders", models.JSONField(blank=True, default=dict, help_text="Folder name to tag id.")),
                (
                    "from_import",
                    models.BooleanField(
                        default=False, help_text="An import made it, and others may add tags."
                    ),
                ),
                ("target_accuracy", models.FloatField(default=0.96)),
                ("fixed_margin", models.FloatField(blank=True, null=True)),
                (
                    "threshold",
                    models.FloatField(blank=True, help_text="Empty while nothing is automatic.", null=True),
                ),
                ("promised_accuracy", models.FloatField(default=0.96)),
                (
                    "paused",
                    models.TextField(
                        blank=True, help_text="Why audits stopped automatic tagging, if they have."
                    ),
                ),
                (
                    "audits_since",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="Earlier audits cannot pause it."
                    ),
                ),
                (
                    "revision",
                    models.BigIntegerField(default=1, help_text="Counts the changes that call for a refit."),
                ),
                (
                    "claimed_until",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="A worker is refitting it."
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="questions",
                        to="tagging.project",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="tagging.calibrationrun",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="HumanTag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "origin",
                    models.CharField(
                        choices=[("import", "Imported"), ("audit", "Audit"), ("review", "Review")],
                        max_length=10,
                    ),
                ),
                (
                    "author_name",
                    models.CharField(blank=True, help_text="Outlives the account.", max_length=200),
                ),
                (
                    "seconds",
                    models.FloatField(
                        help_text="How long the answer took, where that was measured.", null=True
                    ),
                ),
                (
                    "request_key",
                    models.UUIDField(
                        help_text="Lets a client recognise its own repeated request.", null=True
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("ended_at", models.DateTimeField(null=True)),
                ("ended_by", models.CharField(blank=True, max_length=200)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "photo",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="human_tags",
                        to="tagging.photo",
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="human_tags",
                        to="tagging.question",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="connector",
            name="question",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="connectors", to="tagging.question"
            ),
        ),
        migrations.AddField(
            model_name="calibrationrun",
            name="question",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="tagging.question"
            ),
        ),
        migrations.CreateModel(
            name="SecondLook",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "human_tag",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tagging.humantag"
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="second_looks",
                        to="tagging.question",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SentenceEmbedding",
            fields=[
                (
                    "tag",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="tagging.tag",
                    ),
                ),
                ("encoder", models.CharField(max_length=300)),
                (
                    "vector",
                    models.BinaryField(
                        help_text="Little-endian float16, as wide as a photo's pooled embedding."
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="tag",
            name="question",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="tags", to="tagging.question"
            ),
        ),
        migrations.AddField(
            model_name="liverow",
            name="tag",
            field=models.ForeignKey(
                help_text="The value's.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="tagging.tag",
            ),
        ),
        migrations.AddField(
            model_name="humantag",
            name="tag",
            field=models.ForeignKey(
                help_text="Empty: none of these.",
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="tagging.tag",
            ),
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "arrived_on",
                    models.DateField(help_text="The photo's date, repeated so that reports need no join."),
                ),
                (
                    "tagged_on",
                    models.DateField(help_text="The day it stopped being open, for the backlog.", null=True),
                ),
                (
                    "version",
                    models.BigIntegerField(
                        help_text="The project's version at its first suggestion or last tag."
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        blank=True,
                        choices=[("", "Open"), ("auto", "Automatic"), ("human", "Human")],
                        default="",
                        max_length=5,
                    ),
                ),
                ("audit", models.BooleanField(default=False)),
                ("threshold", models.FloatField(null=True)),
                ("automatic_at", models.DateTimeField(null=True)),
                ("probabilities", models.JSONField(help_text="By tag id.", null=True)),
                ("probability", models.FloatField(null=True)),
                ("margin", models.FloatField(null=True)),
                ("confidence", models.FloatField(null=True)),
                ("abstain", models.BooleanField(default=False)),
                ("calibrated", models.BooleanField(default=False)),
                (
                    "neighbours",
                    models.JSONField(
                        help_text="Ids of the nearest labelled photos, nearest first.", null=True
                    ),
                ),
                (
                    "scored_revision",
                    models.BigIntegerField(
                        help_text="Runs of a later revision score it again. Empty until the photo is embedded.",
                        null=True,
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="answers",
                        to="tagging.calibrationrun",
                    ),
                ),
                (
                    "human_tag",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="answer",
                        to="tagging.humantag",
                    ),
                ),
                (
                    "photo",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="tagging.photo",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="tagging.project",
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="tagging.question",
                    ),
                ),
                (
                    "suggestion",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="tagging.tag",
                    ),
                ),
                (
                    "tag",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="answers",
                        to="tagging.tag",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ThresholdChange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("target_accuracy", models.FloatField()),
                ("fixed_margin", models.FloatField(null=True)),
                ("threshold", models.FloatField(null=True)),
                ("previous_accuracy", models.FloatField()),
                ("previous_margin", models.FloatField(null=True)),
                ("previous_threshold", models.FloatField(null=True)),
                ("tagged", models.PositiveIntegerField(help_text="Open photos that it tagged.")),
                (
                    "reopened",
                    models.PositiveIntegerField(help_text="Automatic tags that it sent back to people."),
                ),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="threshold_changes",
                        to="tagging.question",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=1000)),
                (
                    "priority",
                    models.SmallIntegerField(choices=[(0, "Fresh"), (1, "Bulk"), (2, "Again")], default=0),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "history_until",
                    models.DateTimeField(help_text="More tagged photos are expected until then.", null=True),
                ),
                (
                    "source",
                    models.TextField(
                        blank=True, help_text="The folder, archive or bucket that a command imported."
                    ),
                ),
                (
                    "waiting",
                    models.BooleanField(
                        default=False, help_text="An admin has yet to preview and apply its tags."
                    ),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="uploads",
                        to="tagging.project",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="photo",
            name="upload",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT, related_name="photos", to="tagging.upload"
            ),
        ),
        migrations.CreateModel(
            name="Omission",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("place", models.TextField()),
                ("reason", models.TextField()),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="omissions",
                        to="tagging.upload",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ImportedFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.CharField(
                        help_text="A digest of its path, size and time of change.", max_length=32
                    ),
                ),
                ("name", models.CharField(max_length=1000)),
                ("sha256", models.CharField(max_length=64)),
                ("location", models.TextField(blank=True)),
                (
                    "media_type",
                    models.CharField(blank=True, help_text="Empty for a labels file.", max_length=30),
                ),
                ("size", models.BigIntegerField()),
                ("width", models.PositiveIntegerField(default=0)),
                ("height", models.PositiveIntegerField(default=0)),
                (
                    "photo",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tagging.photo",
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="files",
                        to="tagging.upload",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("url", models.URLField(max_length=1000)),
                ("secret", models.CharField(default=tagging.models.webhook.new_secret, max_length=100)),
                (
                    "after_version",
                    models.BigIntegerField(help_text="With the next, the last change that it was told of."),
                ),
                ("after_answer", models.BigIntegerField(default=0)),
                (
                    "due_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="It is backing off until then."
                    ),
                ),
                (
                    "claimed_until",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="A worker is sending to it."
                    ),
                ),
                ("failures", models.PositiveIntegerField(default=0, help_text="Since its last delivery.")),
                ("last_error", models.TextField(blank=True)),
                ("delivered_at", models.DateTimeField(null=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="webhooks",
                        to="tagging.project",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("framing", models.CharField(max_length=100)),
                ("encoder", models.CharField(max_length=300)),
                ("blocks", models.PositiveSmallIntegerField()),
                ("vector", models.BinaryField(help_text="Little-endian float16, of shape (blocks, width).")),
                (
                    "photo",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="embeddings",
                        to="tagging.photo",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("photo"), models.F("framing"), name="one_embedding_per_framing"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Member",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("reviewer", "Reviewer"), ("admin", "Admin"), ("manager", "Manager")],
                        max_length=10,
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="members",
                        to="tagging.project",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("project"), models.F("user"), name="one_role_per_project"
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="question",
            constraint=models.UniqueConstraint(
                models.F("project"), models.F("key"), name="one_question_per_key"
            ),
        ),
        migrations.AddConstraint(
            model_name="connector",
            constraint=models.UniqueConstraint(
                models.F("question"), models.F("name"), name="one_connector_per_column"
            ),
        ),
        migrations.AddConstraint(
            model_name="tag",
            constraint=models.UniqueConstraint(models.F("question"), models.F("key"), name="one_tag_per_key"),
        ),
        migrations.AddConstraint(
            model_name="tag",
            constraint=models.CheckConstraint(
                condition=models.Q(("merged_into", None), ("retired", True), _connector="OR"),
                name="merged_is_retired",
            ),
        ),
        migrations.AddConstraint(
            model_name="liverow",
            constraint=models.UniqueConstraint(
                models.F("connector"), models.F("key"), name="one_live_row_per_key"
            ),
        ),
        migrations.AddConstraint(
            model_name="liverow",
            constraint=models.CheckConstraint(
                condition=models.Q(("ours", False), models.Q(("value", ""), _negated=True), _connector="OR"),
                name="ours_has_a_value",
            ),
        ),
        migrations.AddIndex(
            model_name="humantag",
            index=models.Index(fields=["question", "origin", "created_at"], name="human_tag_by_origin"),
        ),
        migrations.AddIndex(
            model_name="humantag",
            index=models.Index(
                condition=models.Q(("seconds__isnull", False)),
                fields=["question", "id"],
                name="human_tag_timed",
            ),
        ),
        migrations.AddConstraint(
            model_name="humantag",
            constraint=models.UniqueConstraint(
                models.F("photo"),
                models.F("question"),
                condition=models.Q(("ended_at", None)),
                name="one_current_human_tag",
            ),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(
                fields=["question", "source", "margin", "audit", "suggestion", "abstain", "photo"],
                name="answer_queue",
            ),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(fields=["question", "source", "scored_revision"], name="answer_to_score"),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(
                condition=models.Q(("audit", True)),
                fields=[
                    "question",
                    "human_tag",
                    "audit",
                    "photo",
                    "arrived_on",
                    "tag",
                    "suggestion",
                    "automatic_at",
                ],
                name="answer_audits",
            ),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(
                fields=["tag", "source", "audit", "suggestion", "arrived_on"], name="answer_by_tag"
            ),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(
                fields=["question", "arrived_on", "source", "audit", "abstain", "suggestion"],
                name="answer_by_arrival",
            ),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(fields=["question", "tagged_on"], name="answer_by_tagging"),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(
                fields=["question", "photo", "source", "audit", "abstain", "tag"], name="answer_by_photo"
            ),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(fields=["project", "version", "id"], name="answer_changes"),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.UniqueConstraint(
                models.F("photo"), models.F("question"), name="one_answer_per_question"
            ),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("human_tag__isnull", False), ("source", "human")),
                    models.Q(
                        ("abstain", False),
                        ("calibrated", True),
                        ("human_tag", None),
                        ("source", "auto"),
                        ("tag__isnull", False),
                    ),
                    models.Q(("human_tag", None), ("source", ""), ("tag", None)),
                    _connector="OR",
                ),
                name="source_matches_tag",
            ),
        ),
        migrations.AddIndex(
            model_name="photo",
            index=models.Index(
                condition=models.Q(("status", "pending")), fields=["priority", "id"], name="photo_pending"
            ),
        ),
        migrations.AddIndex(
            model_name="photo",
            index=models.Index(fields=["project", "status"], name="photo_by_status"),
        ),
        migrations.AddIndex(
            model_name="photo",
            index=models.Index(fields=["project", "id"], name="photo_newest"),
        ),
        migrations.AddIndex(
            model_name="photo",
            index=models.Index(fields=["project", "created_at"], name="photo_by_date"),
        ),
        migrations.AddConstraint(
            model_name="photo",
            constraint=models.UniqueConstraint(
                models.F("project"), models.F("sha256"), name="same_bytes_are_one_photo"
            ),
        ),
        migrations.AddIndex(
            model_name="importedfile",
            index=models.Index(fields=["sha256", "upload"], name="imported_file_by_hash"),
        ),
        migrations.AddIndex(
            model_name="importedfile",
            index=models.Index(
                condition=models.Q(("photo__isnull", False)), fields=["photo"], name="imported_file_by_photo"
            ),
        ),
        migrations.AddConstraint(
            model_name="importedfile",
            constraint=models.UniqueConstraint(
                models.F("upload"), models.F("key"), name="one_row_per_imported_file"
            ),
        ),
    ]
