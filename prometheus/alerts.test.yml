# promtool test rules alerts.test.yml
rule_files:
  - alerts.yml

tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="herd-resume",instance="a"}', values: 1x9 0x20 }
      - { series: 'herd_resume_needs_person{instance="b",pane="w1:p1"}', values: 0x4 1x25 }
      - { series: 'herd_resume_context_tokens{instance="b",pane="w1:p1"}', values: 300000x4 400000x25 }
      - { series: 'herd_resume_threshold_tokens{instance="b",pane="w1:p1"}', values: 300000x30 }
      - { series: 'herd_resume_rotations_total{instance="b",outcome="failed"}', values: 0x19 1x10 }
      - { series: 'herd_resume_alerts_total{instance="b",code="bad-config"}', values: 0x19 1x10 }
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - { labels: '{alertname="HerdResumeDown"}', value: 1 }
          - { labels: '{alertname="AgentNeedsPerson"}', value: 1 }
          - { labels: '{alertname="AgentFarPastThreshold"}', value: 1 }
          - { labels: '{alertname="ResumeFailed"}', value: 1 }
          - { labels: '{alertname="HerdResumeFault"}', value: 1 }
