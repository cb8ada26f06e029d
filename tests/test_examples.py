import re

from examples import adaboost, demo, flights, lecture_notes


def test_demo(capsys):
    demo.main()
    printed = capsys.readouterr().out
    assert "worst radius <= 16.795 is benign, with 44 errors in 569" in printed
    assert "Its error on new data is at most" in printed


def test_adaboost_improves_on_one_stump(capsys):
    adaboost.main()
    first, *_, last = map(float, re.findall(r"([\d.]+)%", capsys.readouterr().out))
    assert last < 0.7 * first


def test_flights_show_drift(capsys):
    flights.main()
    printed = capsys.readouterr().out
    assert "No cut for OO" in printed
    assert int(re.search(r"For (\d+) of", printed)[1]) >= 3


def test_every_claim_of_the_notes_holds():
    claims = lecture_notes.claims()
    assert [claim for claim in claims if not claim.measured <= claim.bound] == []
    assert len(claims) == 15
    assert claims[-1].measured == 101


def test_the_figures_are_drawn(tmp_path):
    lecture_notes.draw_figures(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bounds.png", "cuts.png"]
