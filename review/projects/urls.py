from django.urls import path

from review.projects import views

urlpatterns = [
    path("", views.home, name="home"),
    path("new/", views.new_project, name="new_project"),
    path("p/<slug:slug>/", views.overview, name="overview"),
    path("p/<slug:slug>/progress/", views.progress, name="progress"),
]
