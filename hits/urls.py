from django.urls import path

from hits import views

app_name = "hits"
urlpatterns = [
    path("join/<slug:token>/", views.join, name="join"),
    path("work/<slug:token>/", views.home, name="home"),
    path("work/<slug:token>/<int:pk>/", views.assignment, name="assignment"),
    path("work/<slug:token>/<int:pk>/return/", views.give_back, name="return"),
]
