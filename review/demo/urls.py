from django.urls import path

from review.demo import views

urlpatterns = [path("demo/<token>/", views.enter_demo, name="demo")]
