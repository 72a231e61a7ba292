<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en">
  <title>{{ title }} · Inbox Papers</title>
  <subtitle>Thank you to arXiv for use of its open access interoperability.</subtitle>
  <id>{{ id }}</id>
  <link rel="self" href="{{ address }}"/>
  <link rel="alternate" href="{{ home }}"/>
  <updated>{{ updated.isoformat() }}</updated>
  <author><name>Inbox Papers</name></author>
  {% for paper, moment, why in entries %}
  <entry>
    <title type="text">{{ paper.marked_title }}</title>
    <id>{{ site_link("paper", paper.key) }}</id>
    <link rel="alternate" href="{{ site_link('paper', paper.key) }}"/>
    {% for label, address in paper.links %}
    <link rel="related" title="{{ label }}" href="{{ address }}"/>
    {% endfor %}
    <updated>{{ moment.isoformat() }}</updated>
    {% if paper|credits %}<author><name>{{ paper|credits }}</name></author>{% endif %}
    {% for category in paper.categories %}
    <category term="{{ category }}"/>
    {% endfor %}
    <summary type="text">{{ why ~ ". " if why }}{{ paper.abstract|truncate(5000) }}</summary>
  </entry>
  {% endfor %}
</feed>
