"""The fixed words around findings, in each language, and the summary that every format shares."""

from collections import Counter

from mihenk.findings import SEVERITIES, Finding, Severity
from mihenk.review.result import ModelRun, Review
from mihenk.text import count

# English, then Turkish.
_WORDS = {
    "critical": ("critical", "kritik"),
    "high": ("high", "yüksek"),
    "medium": ("medium", "orta"),
    "low": ("low", "düşük"),
    "info": ("info", "bilgi"),
    "why": ("Why", "Neden"),
    "fix": ("Fix", "Çözüm"),
    "proof": ("Proof", "Kanıt"),
    "flaky": ("Flaky", "Kararsız"),
    "stable": ("Stable", "Kararlı"),
    "broken": ("Broken", "Bozuk"),
    "unchecked": ("Not run", "Çalıştırılamadı"),
    "failed": ("Failed", "Başarısız"),
    "survived": ("Survived", "Fark edilmedi"),
    "edit": ("edit", "düzenleme"),
    "tried": (
        "Tried {edits}: {caught:,} caught, {survived:,} survived",
        "{edits} denendi: {caught} tanesi yakalandı, {survived} tanesi fark edilmedi",
    ),
    "model": ("model", "model"),
    "before": ("Before", "Önce"),
    "flagged": ("Flagged", "Bildirilir"),
    "quiet": ("Quiet", "Bildirilmez"),
    "unanchored": ("not found in the code", "kodda bulunamadı"),
    "outside": ("outside the change", "değişikliğin dışında"),
    "evidence": ("Read", "Okunan"),
    "look-up": ("look-up", "arama"),
    "looked up": ("The model made {}", "Model {} yaptı"),
    "capped": ("{}, and was stopped at a limit", "{} ve bir sınırda durduruldu"),
    "dropped": ("Verification dropped {}", "Doğrulamada {} elendi"),
    "unverified": ("Not verified: {}", "Doğrulanamayan: {}"),
    "findings": ("{findings} in {files}: {levels}", "{files} içinde {findings}: {levels}"),
    "clean": ("No findings in {files}", "{files} içinde bulgu yok"),
    "finding": ("finding", "bulgu"),
    "file": ("file", "dosya"),
    "suppression": ("suppression", "bastırma"),
    "hidden": ("{} below --min-severity", "{} tanesi --min-severity altında"),
    "suppressed": ("{} suppressed", "{} tanesi bastırıldı"),
    "baselined": ("{} in the baseline", "{} tanesi temel listede"),
    "accepted": ("{} accepted", "{} tanesi kabul edildi"),
    "not shown": ("Not shown: {}", "Gösterilmeyen: {}"),
    "added": ("This change adds {}", "Bu değişiklik {} ekliyor"),
    "left out": ("Left out: {}", "Atlanan: {}"),
    "more": ("and {} more", "ve {} tane daha"),
    "incomplete": ("Incomplete. Not checked: {}", "İnceleme eksik. Denetlenmeyen: {}"),
    "usage": (
        "{model}: {input:,} tokens in, {output:,} out, {cost}",
        "{model}: {input:,} girdi, {output:,} çıktı belirteci, {cost}",
    ),
    "unknown cost": ("cost unknown", "maliyet bilinmiyor"),
    "cached": ("{model}: answered from the cache", "{model}: önbellekten yanıtlandı"),
    "closed": (
        "Gate closed: {findings} at {level} or above",
        "Geçit kapalı: {level} ve üstü düzeyde {findings}",
    ),
    "waive": ("To waive for one run:", "Bir kereliğine kabul etmek için:"),
    "by rule": ("By rule", "Kurala göre"),
    "by folder": ("By folder", "Klasöre göre"),
    "other folders": ("in other folders ({})", "diğer klasörlerde ({})"),
    "the rest": (
        "These are the worst {}. To see the rest, add --all, or name a folder. To count only new "
        "findings from now on, add --update-baseline",
        "Bunlar en kötü {} bulgu. Kalanı için --all ekleyin ya da bir klasör belirtin. Bundan "
        "sonra yalnızca yeni bulguların sayılması için --update-baseline ekleyin",
    ),
    "fix or ask": (
        "Fix the cause. If a finding is wrong or was asked for, do not go around the gate: ask "
        "your user, who can waive it from a terminal",
        "Nedenini düzeltin. Bulgu yanlışsa ya da bilerek istendiyse kapıyı atlatmayın: "
        "kullanıcınıza sorun, o bunu bir terminalden kabul edebilir",
    ),
    "not summarised": ("Incomplete. Not summarised: {}", "Özet eksik. Özetlenmeyen: {}"),
    "fixed": ("Fixed in {}", "{} ile düzeltildi"),
    "gone": ("Fixed or excused as of {}", "{} itibarıyla düzeltildi ya da muaf tutuldu"),
    "superseded": ("A later review replaces this one", "Bu incelemenin yerini yenisi aldı"),
    "in the log": ("{} more are in the command's output", "{} tanesi daha komutun çıktısında"),
    "label": (
        "If this was done on purpose, a maintainer can add the label {}, or take it off and add "
        "it again: it covers only what is there at that moment",
        "Bu bilerek yapıldıysa bir sorumlu {} etiketini ekleyebilir ya da kaldırıp yeniden "
        "ekleyebilir: etiket yalnızca o andaki bulguları kapsar",
    ),
}
_NAMED_FILES = 5


class Labels:
    def __init__(self, lang: str) -> None:
        self._lang = lang

    def __call__(self, key: str, *args: object, **values: object) -> str:
        return _WORDS[key][self._lang == "tr"].format(*args, **values)

    def counted(self, number: int, noun: str) -> str:
        # A Turkish noun stays singular after a number.
        return f"{number} {self(noun)}" if self._lang == "tr" else count(number, self(noun))

    def badge(self, severity: Severity) -> str:
        word = self(severity)
        return (word.replace("i", "İ") if self._lang == "tr" else word).upper()

    def origin(self, finding: Finding) -> str:
        model = [self("model")] if finding.source == "model" else []
        return " + ".join(filter(None, [finding.rule, *model]))

    def remarks(self, finding: Finding) -> list[str]:
        """What to know about its place."""
        if not finding.anchored:
            return [self("unanchored")]
        return [self("outside")] if finding.outside_change else []

    def advice(self, finding: Finding) -> str:
        """Why it matters and what to write instead, for formats that hold one plain message."""
        fix = f"{self('fix')}: {finding.suggestion}" if finding.suggestion else ""
        return f"{finding.description}\n\n{fix}".strip()

    def total(self, review: Review) -> str:
        files = self.counted(review.files, "file")
        if not review.findings:
            return self("clean", files=files)
        found = Counter(finding.severity for finding in review.findings)
        levels = ", ".join(f"{found[level]} {self(level)}" for level in SEVERITIES if found[level])
        findings = self.counted(len(review.findings), "finding")
        return self("findings", findings=findings, files=files, levels=levels)

    def details(self, review: Review, hidden: int = 0) -> list[str]:
        """What was left out and what the model cost, one statement each."""
        causes = {"hidden": hidden, **review.excused._asdict()}
        statements = []
        if (counts := review.challenge) and counts.tried:
            edits = self.counted(counts.tried, "edit")
            statements.append(self("tried", edits=edits, **counts._asdict()))
        if not_shown := [self(cause, number) for cause, number in causes.items() if number]:
            statements.append(self("not shown", ", ".join(not_shown)))
        if review.added_suppressions:
            statements.append(self("added", self.counted(review.added_suppressions, "suppression")))
        if left_out := [f"{s.file} ({s.reason})" for s in review.skipped if not s.unchecked]:
            statements.append(self("left out", self.some(left_out)))
        if review.model and (review.model.cached or review.model.usage.input_tokens):
            statements.append(self.usage(review.model))
        return statements + (self._reading(review.model) if review.model else [])

    def _reading(self, run: ModelRun) -> list[str]:
        made = self("looked up", self.counted(run.lookups, "look-up"))
        statements = (
            [self("capped", made) if run.is_capped else made]
            if run.lookups or run.is_capped
            else []
        )
        verified = {"dropped": run.dropped, "unverified": run.unverified}
        return statements + [
            self(key, self.counted(n, "finding")) for key, n in verified.items() if n
        ]

    def incomplete(self, review: Review) -> str | None:
        names = [f"{skip.file} ({skip.reason})" for skip in (*review.unchecked, *review.unread)]
        return None if review.complete else self("incomplete", self.some(names))

    def closed(self, review: Review) -> str | None:
        if not (review.fail_on and review.closing):
            return None
        findings = self.counted(len(review.closing), "finding")
        return self("closed", findings=findings, level=self(review.fail_on))

    def usage(self, run: ModelRun) -> str:
        model = " ".join(filter(None, (run.provider, run.model)))
        if run.cached:
            return self("cached", model=model)
        spent, dollars = run.usage, run.usage.cost_usd
        cost = self("unknown cost") if dollars is None else f"${dollars:.4f}"
        return self(
            "usage", model=model, input=spent.input_tokens, output=spent.output_tokens, cost=cost
        )

    def some(self, names: list[str]) -> str:
        rest = len(names) - _NAMED_FILES
        return ", ".join([*names[:_NAMED_FILES], *([self("more", rest)] if rest > 0 else [])])
