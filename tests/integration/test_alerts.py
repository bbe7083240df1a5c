"""The shipped alert rules, under promtool."""

import json
import re
import subprocess

from harness import PATIENCE, ROOT

RULES = ROOT / "config/prometheus/alerts.yml"
# A value each minute for 90 minutes.
HEALTHY = {
    "up": "1x90", "voxeld_uptime_seconds": "0+60x80 0+60x9", "voxeld_storage_failing": "0x90",
    "voxeld_storage_behind": "0x89 1", "voxeld_storage_damaged": "0x90",
    "voxeld_backup_age_seconds": "86400+60x90", "voxeld_steps_skipped_total": "0+10x90",
    "voxeld_degradation": "0x85 1x4", "voxeld_guards_failed": "0x90", "voxeld_mod_running": "1x90",
    "voxeld_players": "50x90", "voxeld_max_players": "100x90", "voxeld_loss_ratio": "0.02x90",
    "voxeld_cluster_up": "1x89 0", "voxeld_cluster_restored": "0x90",
}
TROUBLES = {
    "VoxeldDown": {"up": "1x80 0x9"},
    "VoxeldRestarting": {"voxeld_uptime_seconds": "0+60x75 0+60x4 0+60x4 0+60x4"},
    "VoxeldCannotSave": {"voxeld_storage_failing": "0x80 1x9"},
    "VoxeldDiskBehind": {"voxeld_storage_behind": "0x80 1x9"},
    "VoxeldWorldDamaged": {"voxeld_storage_damaged": "0x89 3"},
    "VoxeldBackupOld": {"voxeld_backup_age_seconds": " ".join(["+Inf"] * 91)},
    "VoxeldSkippingSteps": {"voxeld_steps_skipped_total": "0+100x90"},
    "VoxeldOverloaded": {"voxeld_degradation": "0x60 2x29"},
    "VoxeldGuardFailed": {"voxeld_guards_failed": "0x80 1x9"},
    "VoxeldModOff": {"voxeld_mod_running": "1x80 0x9"},
    "VoxeldNearlyFull": {"voxeld_players": "95x90"},
    "VoxeldPacketLoss": {"voxeld_loss_ratio": "0.3x90"},
    "VoxeldClusterDatabaseAway": {"voxeld_cluster_up": "1x80 0x9"},
    "VoxeldClusterRestored": {"voxeld_cluster_restored": "0x80 1x9"},
}


def promtool(*words):
    subprocess.run(["promtool", *words], check=True, timeout=PATIENCE)


def case(changes, alerts):
    return {
        "interval": "1m",
        "input_series": [{"series": name + '{job="voxeld", instance="a"}', "values": values}
                         for name, values in {**HEALTHY, **changes}.items()],
        "promql_expr_test": [{
            "expr": 'count by (alertname) (ALERTS{alertstate="firing"})', "eval_time": "90m",
            "exp_samples": [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in alerts]}],
    }


def test_the_rules_are_valid_and_name_only_metrics_that_exist():
    promtool("check", "rules", RULES)
    known = re.findall(r"`(voxeld_\w+)`", (ROOT / "docs/reference/metrics.md").read_text())
    assert set(re.findall(r"voxeld_\w+", RULES.read_text())) <= set(known)


def test_each_trouble_fires_its_own_alert_and_a_healthy_server_none(tmp_path):
    assert set(TROUBLES) == set(re.findall(r"alert: (\w+)", RULES.read_text()))
    cases = [case({}, [])] + [case(changes, [name]) for name, changes in TROUBLES.items()]
    (tmp_path / "cases.yml").write_text(json.dumps({"rule_files": [str(RULES)], "tests": cases}))
    promtool("test", "rules", tmp_path / "cases.yml")
