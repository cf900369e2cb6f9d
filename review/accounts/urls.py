from django.contrib.auth import views as auth
from django.urls import path

from review.accounts import views

urlpatterns = [
    path("setup/<token>/", views.first_admin, name="first_admin"),
    path("login/", auth.LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path(
        "password/",
        auth.PasswordChangeView.as_view(template_name="accounts/password.html", success_url="/"),
        name="password",
    ),
]
