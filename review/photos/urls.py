from django.urls import path

from review.photos import views

urlpatterns = [
    path("", views.photos, name="photos"),
    path("<int:pk>/", views.photo, name="photo"),
    path("<int:pk>/tag/<int:question>/", views.tag_photo, name="tag_photo"),
    path("<int:pk>/delete/", views.delete, name="delete_photo"),
]
