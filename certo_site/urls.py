from django.urls import include, path

urlpatterns = [
    path("", include("review.urls")),
]

handler500 = "review.status.errors.server_error"
