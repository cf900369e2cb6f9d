from django.conf import settings
from django.contrib.auth import views as auth
from django.urls import URLPattern, URLResolver, include, path

from review.accounts import links, views

urlpatterns: list[URLPattern | URLResolver] = [
    path("setup/<token>/", views.first_admin, name="first_admin"),
    path("join/<token>/", links.invitation, name="invitation"),
    path("reset/<token>/", links.password_reset, name="password_reset"),
    path("login/", auth.LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path(
        "password/",
        auth.PasswordChangeView.as_view(template_name="accounts/password.html", success_url="/"),
        name="password",
    ),
]

if settings.OIDC:
    urlpatterns.append(path("login/oidc/", include("review.accounts.single_sign_on")))
