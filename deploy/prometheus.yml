# Scrapes one laltweb server. Start it with a fixed key (LALTWEB_API_KEY), and put
# the same key in a file named laltweb.key beside this one.
scrape_configs:
  - job_name: laltweb
    scrape_interval: 15s
    authorization:
      credentials_file: laltweb.key
    static_configs:
      - targets: ["127.0.0.1:8377"]
