# Prometheus rules. docs/operations.md says what to do about each.
groups:
  - name: tributary
    rules:
      - alert: TributaryNoGoodNight
        expr: time() - tributary_last_published_timestamp_seconds > 26 * 3600
        for: 15m
        labels: {severity: page}
        annotations: {summary: "Tributary ({{ $labels.scope }}) has had no good night for 26 hours"}
      # One such rule per scope that you run: all, or group and each region.
      - alert: TributarySilent
        expr: absent(tributary_last_published_timestamp_seconds{scope="all"})
        for: 1h
        labels: {severity: page}
        annotations: {summary: "Tributary ({{ $labels.scope }}) reports no metrics"}
      - alert: TributaryRunFailed
        expr: tributary_last_run_exit_code != 0
        labels: {severity: ticket}
        annotations: {summary: "Tributary ({{ $labels.scope }}) exited with {{ $value }}"}
      - alert: TributarySourceStale
        expr: time() - tributary_stale_source_good_timestamp_seconds > 50 * 3600
        labels: {severity: page}
        annotations: {summary: "{{ $labels.source }} has missed two nights"}
      - alert: TributaryWebhookFailed
        expr: tributary_last_run_webhook_failed == 1
        labels: {severity: ticket}
        annotations: {summary: "Tributary ({{ $labels.scope }}) couldn't reach its webhook"}
