from django.urls import path

from digest.web.labs import chat, lab_page, people, reading_group

urlpatterns = [
    path("me/labs", lab_page.labs, name="my-labs"),
    path("me/labs/<int:lab_id>", lab_page.show, name="lab"),
    path("me/labs/<int:lab_id>.bib", lab_page.bibtex, name="lab-bibtex"),
    path("me/labs/<int:lab_id>/papers/<int:paper_id>", lab_page.mark, name="lab-paper"),
    path("me/labs/<int:lab_id>/papers/<int:paper_id>/plan", reading_group.plan, name="lab-plan"),
    path("me/labs/<int:lab_id>/papers/<int:paper_id>/take-off", reading_group.take_off, name="lab-take-off"),
    path("me/labs/<int:lab_id>/past", lab_page.past, name="lab-past"),
    path("me/labs/<int:lab_id>/people", people.people, name="lab-people"),
    path("me/labs/<int:lab_id>/change", people.change, name="change-lab"),
    path("me/labs/<int:lab_id>/chat", chat.chat, name="lab-chat"),
    path("me/labs/members/<int:member_id>/remove", people.remove, name="remove-member"),
    path("me/share/<int:paper_id>", lab_page.share, name="share"),
]
