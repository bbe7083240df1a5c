# Alert rules for Prometheus. VoxeldDown expects the scrape job to be named voxeld.
groups:
  - name: voxeld
    rules:
      - alert: VoxeldDown
        expr: up{job="voxeld"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer. See journalctl -u voxeld."
      - alert: VoxeldRestarting
        expr: resets(voxeld_uptime_seconds[30m]) >= 3
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has restarted three times or more in half an hour."
      - alert: VoxeldCannotSave
        expr: voxeld_storage_failing == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot write its world. Is the disk full?"
      - alert: VoxeldDiskBehind
        expr: voxeld_storage_behind == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refuses edits because its disk is too slow."
      - alert: VoxeldWorldDamaged
        expr: voxeld_storage_damaged > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has a damaged world. See voxel-world check."
      - alert: VoxeldBackupOld
        expr: voxeld_backup_age_seconds > 2 * 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has had no sound backup for two days."
      - alert: VoxeldSkippingSteps
        expr: rate(voxeld_steps_skipped_total[5m]) > 0.6
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} drops over 1% of its steps. See voxelctl profile 10."
      - alert: VoxeldOverloaded
        expr: voxeld_degradation > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} skips work to keep up. See voxelctl profile 10."
      - alert: VoxeldGuardFailed
        expr: voxeld_guards_failed > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} refuses what a failed mod guards. See voxelctl mods."
      - alert: VoxeldModOff
        expr: voxeld_mod_running == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has switched off the mod {{ $labels.mod }}."
      - alert: VoxeldNearlyFull
        expr: voxeld_players / voxeld_max_players > 0.9
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has over 90% of its places taken."
      - alert: VoxeldPacketLoss
        expr: voxeld_loss_ratio > 0.1 and voxeld_players >= 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} sends over 10% of its reliable messages again."
      - alert: VoxeldClusterDatabaseAway
        expr: voxeld_cluster_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach the database of its cluster."
      - alert: VoxeldClusterRestored
        expr: voxeld_cluster_restored == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} waits for voxelctl cluster accept after a restore."
