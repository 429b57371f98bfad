groups:
  - name: herd-resume
    rules:
      - alert: HerdResumeDown
        expr: up{job="herd-resume"} == 0 or herd_resume_supervisor_up == 0
        for: 5m
        annotations:
          summary: "No supervisor answers on {{ $labels.instance }}."
      - alert: AgentNeedsPerson
        expr: herd_resume_needs_person == 1
        for: 15m
        annotations:
          summary: "{{ $labels.pane }} on {{ $labels.instance }} waits for a person. Run herd-resume explain there."
      - alert: AgentFarPastThreshold
        expr: herd_resume_context_tokens - herd_resume_threshold_tokens > 75000
        for: 15m
        annotations:
          summary: "{{ $labels.pane }} on {{ $labels.instance }} is far past its threshold."
      - alert: ResumeFailed
        expr: increase(herd_resume_rotations_total{outcome="failed"}[15m]) > 0
        annotations:
          summary: "An agent on {{ $labels.instance }} was cleared, and its resume ended in an API error."
      - alert: HerdResumeFault
        expr: increase(herd_resume_alerts_total{code=~"internal-error|state-damaged|bad-config"}[1h]) > 0
        annotations:
          summary: "{{ $labels.code }} on {{ $labels.instance }}. Run herd-resume doctor there."
