from django.urls import path

from hits.views import link, platforms

app_name = "hits"
urlpatterns = [
    path("join/<slug:token>/", link.join, name="join"),
    path("work/<slug:token>/", link.home, name="home"),
    path("work/<slug:token>/<int:pk>/", link.assignment, name="assignment"),
    path("work/<slug:token>/<int:pk>/return/", link.give_back, name="return"),
    path("mturk/<slug:token>/", platforms.mturk, name="mturk"),
    path("prolific/<slug:token>/", platforms.prolific, name="prolific"),
    path("hit/<slug:token>/", platforms.hosted, name="hosted"),
]
