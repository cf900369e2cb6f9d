from django.urls import path

from review.queue import actions, views

urlpatterns = [
    path("", views.review, name="review"),
    path("answer/", actions.answer, name="review_answer"),
    path("skip/", actions.skip, name="review_skip"),
    path("forget-skips/", actions.forget_skips, name="review_forget_skips"),
    path("undo/", actions.undo, name="review_undo"),
    path("rotate/", actions.rotate, name="review_rotate"),
    path("grid/", views.grid, name="grid"),
    path("grid/confirm/", actions.confirm, name="grid_confirm"),
]
