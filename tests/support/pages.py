from collections import defaultdict

import lxml.html


def texts(response, selector):
    return [
        " ".join(" ".join(node.itertext()).split()) for node in lxml.html.fromstring(response.text).cssselect(selector)
    ]


def titles(response):
    return texts(response, "article.paper .title")


def address_of(response, words):
    """Where the link with these words leads; None if there is none."""
    links = lxml.html.fromstring(response.text).iter("a")
    return next((link.get("href") for link in links if words in link.text_content()), None)


def press(client, response, words, **typed):
    """Send the form that has this button as a browser would, and follow where it leads."""
    forms = lxml.html.fromstring(response.text).forms
    buttons = ((form, one) for form in forms for one in form.iter("button"))
    form, button = next((form, one) for form, one in buttons if words in (one.text_content(), one.get("aria-label")))
    values = defaultdict(list)
    for name, value in [*form.form_values(), (button.get("name"), button.get("value"))]:
        if name:
            values[name].append(value)
    action = button.get("formaction") or form.action or response.wsgi_request.get_full_path()
    return client.post(action, {**values, **typed}, follow=True)
