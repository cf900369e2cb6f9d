from django.urls import path

from review.report import views

urlpatterns = [
    path("", views.report, name="report"),
    path("report.csv", views.download, name="report_csv"),
    path("photos/", views.photos_behind, name="report_photos"),
]
