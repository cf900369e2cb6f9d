from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tagging", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="tag",
            name="threshold",
            field=models.FloatField(
                blank=True, help_text="Its own, above the question's, if any.", null=True
            ),
        ),
    ]
