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
