from django.urls import path

from review.setup import disputed, members, project, questions, runs, tags

urlpatterns = [
    path("", questions.question_list, name="settings"),
    path("questions/new/", questions.new_question, name="new_question"),
    path("questions/<int:pk>/", questions.question_detail, name="question"),
    path("questions/<int:pk>/edit/", questions.edit_question, name="question_edit"),
    path("questions/<int:pk>/delete/", questions.delete_question, name="question_delete"),
    path("questions/<int:pk>/new-tag/", tags.new_tag, name="new_tag"),
    path("tags/<int:pk>/", tags.edit_tag, name="tag"),
    path("tags/<int:pk>/merge/", tags.merge_tag, name="tag_merge"),
    path("tags/<int:pk>/retire/", tags.retire_tag, name="tag_retire"),
    path("tags/<int:pk>/restore/", tags.restore_tag, name="tag_restore"),
    path("runs/", runs.run_list, name="runs"),
    path("runs/<int:pk>/download/", runs.download_run, name="run_download"),
    path("disputed/", disputed.disputed, name="disputed"),
    path("disputed/<int:pk>/", disputed.settle, name="disputed_settle"),
    path("members/", members.member_list, name="members"),
    path("members/<int:pk>/role/", members.change_role, name="member_role"),
    path("members/<int:pk>/reset/", members.reset_password, name="member_reset"),
    path("members/<int:pk>/remove/", members.remove_member, name="member_remove"),
    path("members/invitations/<int:pk>/withdraw/", members.withdraw_invitation, name="invitation_withdraw"),
    path("project/", project.project_settings, name="project_settings"),
    path("project/delete/", project.delete_project, name="project_delete"),
]
