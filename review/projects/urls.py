from django.urls import path

from review.projects import views

urlpatterns = [
    path("", views.home, name="home"),
]
