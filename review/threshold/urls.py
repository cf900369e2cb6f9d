from django.urls import path

from review.threshold import views

urlpatterns = [
    path("", views.threshold, name="threshold"),
    path("questions/<int:pk>/near/", views.near, name="threshold_near"),
    path("questions/<int:pk>/resume/", views.resume, name="threshold_resume"),
    path("changes/<int:pk>/revert/", views.revert, name="threshold_revert"),
]
