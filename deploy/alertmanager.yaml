# An example of routing. Put your own receivers in: these addresses lead nowhere.
route:
  receiver: platform-inbox
  # With `kind` and `ledger` here, a second kind of misreport is a second page, and a drill hides none.
  group_by: [alertname, namespace, agent, kind, ledger]
  group_wait: 10s
  group_interval: 1m
  routes:
    - matchers: [team="clinical", severity="critical"]
      receiver: clinician-on-call
      repeat_interval: 15m
    - matchers: [team="clinical"]
      receiver: safety-inbox
    - matchers: [team="platform", severity="critical"]
      receiver: platform-on-call

receivers:
  - name: clinician-on-call
    webhook_configs: [{url: "http://pager.invalid/clinician-on-call"}]
  - name: safety-inbox
    webhook_configs: [{url: "http://pager.invalid/safety-inbox"}]
  - name: platform-on-call
    webhook_configs: [{url: "http://pager.invalid/platform-on-call"}]
  - name: platform-inbox
    webhook_configs: [{url: "http://pager.invalid/platform-inbox"}]
