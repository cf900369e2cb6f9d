from django.urls import path

from review.upload import downloads, history, views

urlpatterns = [
    path("upload/", views.page, name="upload"),
    path("upload/history/", history.page, name="upload_history"),
    path("upload/<int:pk>/", views.detail, name="upload_detail"),
    path("upload/<int:pk>/file/", views.receive, name="upload_file"),
    path("upload/<int:pk>/outcome/", views.outcome, name="upload_outcome"),
    path("upload/<int:pk>/preview/", history.preview, name="upload_preview"),
    path("upload/<int:pk>/confirm/", history.confirm, name="upload_confirm"),
    path("upload/<int:pk>/discard/", history.discard, name="upload_discard"),
    path("upload/<int:pk>/left-out.csv", downloads.left_out_list, name="upload_left_out"),
    path("photos/export/", downloads.export, name="export"),
]
