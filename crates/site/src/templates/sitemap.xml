<?xml version="1.0" encoding="utf-8"?>
{% if is_index %}
  <sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  {% for path in paths %}
    <sitemap><loc>{{ site.address(path) }}</loc></sitemap>
  {% endfor %}
  </sitemapindex>
{% else %}
  <urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  {% for path in paths %}
    <url><loc>{{ site.address(path) }}</loc></url>
  {% endfor %}
  </urlset>
{% endif %}
