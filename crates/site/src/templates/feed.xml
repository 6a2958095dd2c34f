<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{% if let Some(address) = site.absolute("feed.xml") %}{{ address }}{% else %}urn:tooltally:feed:{{ paths::stem(site.title()) }}{% endif %}</id>
  <title>Tool changes · {{ site.title() }}</title>
  <updated>{{ site.report.manifest.published_at }}</updated>
  <author><name>{{ site.title() }}</name></author>
  <link rel="self" href="{{ site.address("feed.xml") }}"/>
  <link href="{{ site.address("changes.html") }}"/>
  {% for change in changes %}
    <entry>
      <id>urn:tooltally:{{ change.anchor() }}</id>
      <title>{{ change.subject().title() }}: {{ change.summary() }}</title>
      <updated>{{ change.happened_at() }}</updated>
      <link href="{{ site.address(&change.path()) }}"/>
      <summary type="text">{{ change.row().server }}, {{ change.versions() }}: {{ change.summary() }}.
        {%- if !change.row().new_text_rules.is_empty() %} Newly matches the text rules {{ change.row().new_text_rules.join(", ") }}.{% endif -%}
      </summary>
    </entry>
  {% endfor %}
</feed>
