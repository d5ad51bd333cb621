import csv
import io
import json
import shutil
from functools import partial

import numpy as np
import pytest
from helpers import english, srt, write, write_audio

import earmark
from earmark import EarmarkError, Segment, Transcript, find_incidents
from earmark.entities.tagger import Mention
from earmark.incidents import frames as finding
from earmark.incidents.taxonomy import TYPES
from earmark.lab.data.incident_sets import Text
from earmark.lab.evaluation.incidents import type_and_place
from earmark.lab.scores import average_precision, precision_by_chance, precision_estimate
from earmark.models.catalogue import INCIDENTS
from earmark.models.store import location
from earmark.places.gazetteer import Gazetteer, region_named
from earmark.places.regional import regional_names
from earmark.places.villages import Village, as_villages

WATER, MEDICAL, RESCUE = "Water Supply", "Medical Assistance", "Urgent Rescue"
NEWS = (
    "Thousands of families in Beira have had no drinking water for a week. "
    "In Harare, police fired tear gas at protesters."
)


def pairs(frames):
    return {(frame.type, frame.place) for frame in frames}


def country(name, *others, language="en", **settings):
    text = " and ".join([name, *others])
    mentions = [Mention(text.index(n), text.index(n) + len(n), "place") for n in (name, *others)]
    pin = Gazetteer(**settings).locate(text, mentions, language)[0]
    return pin and pin.place.country


@pytest.mark.models
def test_each_type_goes_with_its_own_place():
    frames = find_incidents(NEWS)
    assert pairs(frames) == {(WATER, "Beira"), (TYPES[0], "Harare")}
    water = next(frame for frame in frames if frame.type == WATER)
    assert water.coordinates == pytest.approx((-19.84, 34.84), abs=0.05)
    assert water.evidence == "Thousands of families in Beira have had no drinking water for a week."


@pytest.mark.models
@pytest.mark.parametrize(
    "text",
    ["There is no shortage of water", "a flood of emails", "We had lunch in Paris.", "", "..."],
)
def test_no_incident(text):
    assert find_incidents(text) == []
    assert {frame.type for frame in find_incidents(text, min_confidence=0)} == set(TYPES)


@pytest.mark.models
def test_everyday_talk_around_a_sentence_lowers_it_but_hides_no_emergency():
    talk = "The buttons should be round. I like the blue one. Shall we look at the budget? " * 4
    assert find_incidents(f"{talk} I'm getting hungry. {talk}") == []
    frames = find_incidents(f"{talk} Three children are trapped under the rubble. {talk}")
    assert RESCUE in {frame.type for frame in frames}


@pytest.mark.models
def test_with_no_threshold_every_place_is_in_a_frame():
    places = {
        frame.place for frame in find_incidents("We flew from Oslo to Lima.", min_confidence=0)
    }
    assert places >= {"Oslo", "Lima"}


@pytest.mark.models
def test_a_place_holds_for_the_next_sentence():
    frames = find_incidents("An earthquake has struck Izmir. Dozens are trapped under the rubble.")
    assert (RESCUE, "Izmir") in pairs(frames)


@pytest.mark.models
@pytest.mark.parametrize(
    "text",
    [
        "喀布尔的居民严重缺乏饮用水。",
        "Жителям Кабула не хватает питьевой воды.",
        "Kabil'de içme suyu yok.",
    ],
)
def test_other_languages_reach_the_same_coordinates(text):
    (frame,) = (frame for frame in find_incidents(text) if frame.type == WATER)
    assert frame.coordinates == pytest.approx((34.53, 69.17), abs=0.05)


@pytest.mark.models
def test_namesakes_need_a_region_or_a_neighbour():
    assert country("Hyderabad") is None
    assert country("Hyderabad", "Sindh") == "PK"
    assert country("Hyderabad", regions=["India"]) == "IN"
    assert country("Georgia", "Atlanta") == "US"
    assert country("Georgia", "Tbilisi") == "GE"
    assert country("London", regions=["Kenya"]) == "GB"


@pytest.mark.models
def test_misheard_names_are_matched_and_unknown_ones_are_not():
    assert country("Mogadishoo") == "SO"
    assert country("Kelimane", regions=["MZ"]) == "MZ"
    assert country("Zorvaneth") is None
    assert country("Butte County") is None


@pytest.mark.models
@pytest.mark.parametrize(
    ("text", "located"),
    [
        ("Gunmen killed dozens in Palma, Mozambique.", {"Mozambique"}),
        (
            "Families in Tripoli, Lebanon, have no drinking water.",
            {"Tripoli, North Lebanon, Lebanon", "Lebanon"},
        ),
        (
            "Wildfire forced the evacuation of Springfield, Illinois.",
            {
                "Springfield, Illinois, United States of America",
                "Illinois, United States of America",
            },
        ),
        ("Gunmen killed 40 villagers in Niger state.", {"Niger, Nigeria"}),
        ("Gunmen killed forty in Niger. In Nigeria, voters go to the polls.", {"Niger", "Nigeria"}),
        ("People in Bosnia and Herzegovina need shelter.", {"Bosnia and Herzegovina"}),
        (
            "Floods in Kogi, Niger and Kwara left many homeless.",
            {"Kogi, Nigeria", "Niger, Nigeria", "Kwara, Nigeria"},
        ),
        ("Millions in Nigeria, Niger and Chad need food.", {"Nigeria", "Niger", "Chad"}),
        ("People in Darfur urgently need food.", {"Darfur, Sudan"}),
        ("Malatya'da su yok.", {"Malatya, Turkey"}),
        ("В Купянске нет питьевой воды.", {"Kupyansk, Kharkiv, Ukraine"}),
    ],
)
def test_what_mentions_are_taken_for(text, located):
    assert {frame.located_as for frame in find_incidents(text)} - {None} == located


@pytest.mark.models
@pytest.mark.parametrize(
    "text",
    [
        "No water in Beira\nCholera is spreading in Juba",
        "There is no water in Beira. In other news, cholera is spreading in Juba.",
        "Here is the news from London. There is no water in Beira. Cholera is spreading in Juba.",
    ],
)
def test_items_keep_their_own_places(text):
    assert pairs(find_incidents(text)) == {(WATER, "Beira"), (MEDICAL, "Juba")}


@pytest.mark.models
@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("Here is the news from London. A bomb has killed forty people.", None),
        ("In football, Barcelona won. A bomb has killed forty people.", None),
        ("Cholera has broken out in Beira. A bomb has killed forty people.", None),
        (
            "Hello, I am calling you this morning from Beira. A bomb has killed forty people.",
            "Beira",
        ),
    ],
)
def test_when_a_place_is_carried_over(text, place):
    assert {f.place for f in find_incidents(text) if f.type.startswith("Terror")} == {place}


@pytest.mark.models
def test_a_list_item_does_not_borrow_the_place_above():
    frames = find_incidents("- Beira: no water\n- Dondo: no food\n- Buzi: people trapped on roofs")
    assert {frame.type for frame in frames if frame.place == "Beira"} == {WATER}


@pytest.mark.models
def test_regions():
    assert region_named("ht") == region_named("Haïti")
    assert region_named("Punjab, India").country == "IN"
    with pytest.raises(EarmarkError, match="Several provinces"):
        region_named("Punjab")
    with pytest.raises(EarmarkError, match="Did you mean Mozambique"):
        region_named("Mozambiq")
    assert {"Chengdu", "成都"} <= {name.written for name in regional_names("Sichuan")}


@pytest.mark.models
def test_a_region_is_listened_for(tmp_path):
    path = write_audio(tmp_path / "a.wav", english("The clinic in Marsabit has no medicine."))
    assert "Marsabit" not in earmark.transcribe(path).text
    assert "Marsabit" in earmark.transcribe(path, region="Kenya").text


@pytest.mark.parametrize(
    "table",
    [
        "Name,Town,Long term need,Lat (S),Long DD,Other needs\nNdedja,Beira,3,19.25,34.5,food\n",
        "District name,Community name,Y,X\n#adm,#loc,#lat,#lon\nBuzi,Ndedja,-19.25,34.5\n",
        "\ufeffSites 2024;;;\r\n\r\nVillage code;Village name;Long;Lat\r\n7;Ndedja;34,5;-19,25\r\n",
        "Lat\tLon\tPlace\n19°15'S\t34.5 E\t Ndedja \n",
    ],
)
def test_tables_of_villages(tmp_path, table):
    assert as_villages(write(tmp_path / "v.csv", table)) == [Village("Ndedja", (-19.25, 34.5))]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("name,lat,lon\nNdedja,-19,25,34,5", "more cells"),
        ("name,lat,lon\nA,34E,19S", "no latitude"),
        ("Ndedja,-19.25,34.5", "Head them"),
        ("name,lat,lon\nNdedja,134.5,-19", "no latitude"),
    ],
)
def test_a_doubtful_table_is_refused(tmp_path, table, cause):
    with pytest.raises(EarmarkError, match=cause):
        as_villages(write(tmp_path / "v.csv", table))


@pytest.mark.models
@pytest.mark.parametrize("name", ["Ndedja", "ndedja", "Ndeja", "Paris"])
def test_own_villages_come_first(name):
    places = [("Ndedja", -19.25, 34.5), ("Paris", -19.25, 34.5)]
    frames = find_incidents(f"People in {name} have no drinking water.", places=places)
    assert [(frame.place, frame.coordinates) for frame in frames] == [(name, (-19.25, 34.5))]


@pytest.mark.models
def test_long_recordings_are_cut_into_stories():
    said = "There is no drinking water in Beira."
    transcript = Transcript(tuple(Segment.spread(said, at, at + 5) for at in range(0, 600, 6)))
    starts = sorted(frame.start for frame in find_incidents(transcript))
    assert starts == [0, 120, 240, 360, 480]


@pytest.mark.models
def test_two_hearings_are_combined():
    one, other = "There is no drinking water in Beira.", "Doctors are treating cholera patients."
    frames = find_incidents([one, f"{other}\n\n{one}"])
    assert sorted(frame.type for frame in frames) == [MEDICAL, WATER]


@pytest.mark.models
def test_two_spellings_of_one_place_are_one_frame_with_the_pin():
    def heard(places):
        return Transcript((Segment.spread(f"There is no drinking water in {places}.", 0, 3),))

    (frame,) = find_incidents([heard("Nyrubby"), heard("Nairobi")])
    assert frame.located_as == "Nairobi, Kenya"
    frames = find_incidents([heard("Nyrubby and Zorbanda"), heard("Nairobi and Sorbanda")])
    assert len(frames) == 2


@pytest.mark.models
def test_combining_does_not_let_a_doubtful_place_hide_a_sure_need():
    versions = ["We have no drinking water.", "We have won the cup in Lisbon."]
    frames = find_incidents(versions, min_confidence=0)
    assert max(frame.confidence for frame in frames if frame.type == WATER) > 0.5


@pytest.mark.models
def test_the_translation_is_read_too():
    said = Segment.spread("Abantu tebalina mazzi.", 0, 2)
    fields = said.text, 0, 2, "lg", None, said.words
    surest = [
        max(
            f.confidence
            for f in find_incidents(Transcript((s,)), min_confidence=0)
            if f.type == WATER
        )
        for s in (Segment(*fields), Segment(*fields, "People have no drinking water."))
    ]
    assert surest[1] > surest[0] + 0.3


@pytest.mark.models
def test_an_archive_keeps_its_frames_until_the_recording_goes(archive, tmp_path, monkeypatch):
    path = srt(tmp_path / "2024-03-05.srt", (1, 4, "Hyderabad has no drinking water."))
    archive.add(path, region="Pakistan")
    (frame,) = archive.incidents()
    assert (frame.located_as, frame.start, frame.end) == ("Hyderabad, Sind, Pakistan", 1, 4)
    assert str(frame.recording.date) == "2024-03-05"
    with monkeypatch.context() as patch:
        patch.delattr(finding.Finder, "scored")
        assert archive.incidents() == [frame]
    assert archive.incidents(region="India")[0].located_as == "Hyderabad, Telangana, India"
    assert archive.incidents(since="2025") == []
    archive.remove(frame.recording)
    assert b"yderabad" not in (archive.folder / "earmark.sqlite").read_bytes()


@pytest.mark.models
def test_reports(cli, tmp_path):
    path = write(tmp_path / "=news.txt", NEWS)
    assert "Beira, Sofala, Mozambique (-19.84, 34.84)" in cli("incidents", path)[1]
    (row,) = csv.DictReader(io.StringIO(cli("incidents", path, "-f", "csv", "--type", "water")[1]))
    assert (row["recording"], row["place"]) == ("'=news.txt", "Beira")
    assert cli("incidents", path, "--place", "Zimbabwe", "-o", tmp_path / "a.geojson")[0] == 0
    (feature,) = json.loads((tmp_path / "a.geojson").read_bytes())["features"]
    assert feature["geometry"]["coordinates"] == pytest.approx([31.05, -17.83], abs=0.05)
    entry = json.loads(cli("incidents", path, "-f", "lorelei", "--type", "water")[1])[0]
    assert entry.pop("TypeConfidence") > 0.5
    assert entry == {"DocumentID": "=news", "Type": WATER, "PlaceMention": "Beira"}
    assert cli("incidents", path, "-o", path)[0] == 1
    assert path.read_text() == NEWS


@pytest.mark.models
def test_from_audio_with_both_recognisers(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("EARMARK_WHISPER_MODEL", "openai/whisper-small")
    path = write_audio(tmp_path / "a.wav", english("There is no drinking water in Nairobi."))
    (frame,) = json.loads(cli("incidents", path, "--both-recognisers", "--json")[1])
    assert (frame["type"], frame["located_as"]) == (WATER, "Nairobi, Kenya")
    assert 0 <= frame["start"] < 1 < frame["end"] < 4


def test_the_measures():
    assert average_precision([0.9, 0.8, 0.7], [1, 0, 1]) == 0.833
    assert average_precision([0.5] * 4, [1, 0, 0, 0]) == 0.25
    truth = Text("Beira", {name: float(name == WATER) for name in TYPES}, [(0, 5)])

    def score(*places):
        frames = [
            earmark.Frame(WATER, place, None, 1 - at / 10, "", None, None, None)
            for at, place in enumerate(places)
        ]
        return type_and_place([truth], [frames])

    assert [score("Beira"), score("Beira", "Beira"), score("Beura")] == [1, 1, 0.64]


def test_intervals_of_average_precision_tell_a_good_ranking_from_luck():
    truth, noise = np.arange(100) < 30, np.random.default_rng(0).random(100)
    good, chance = noise + truth / 2, precision_by_chance(truth)
    assert chance.low < 0.3 < chance.high < precision_estimate(good, truth).low
    assert precision_estimate(good, truth, noise).low > 0
    assert f"{precision_estimate(good, truth, good):.1f}" == "0.0 (0.0 to 0.0)"


@pytest.mark.models
def test_training_and_scoring_on_your_own_text(cli, tmp_path, monkeypatch, request):
    monkeypatch.setattr("earmark.teaching.loop.thread_count", lambda: 1)
    rows = [
        {"text": "No water in Beira.", "types": ["water"], "places": [[12, 17]]},
        {"text": "Lunch was good.", "types": [], "places": []},
    ]
    file = write(tmp_path / "own.jsonl", "\n".join(map(json.dumps, rows * 12)))
    assert cli("train", "incidents", file, tmp_path, "--passes", 25)[0] == 0
    monkeypatch.setenv("EARMARK_INCIDENTS_ADAPTER", str(tmp_path / "incidents.safetensors"))
    request.addfinalizer(partial(shutil.rmtree, location(INCIDENTS), ignore_errors=True))
    own, *others = json.loads(cli("eval", "incidents", file, "--json", "--ablation", file)[1])
    assert (own["type"], own["place_f1"], own["type_and_place"]) == (1, 1, 1)
    assert [row["classifier"] for row in others] == ["CNN-GRU", "MLP-LSA", "both"]


@pytest.mark.models
def test_a_long_transcript_gives_the_frames_of_its_few_reports():
    chat = "The remote should be yellow. We could move that button. I like it. " * 40
    report = "We are in Beira. There is no drinking water here. "
    (frame,) = find_incidents(chat + report + chat)
    assert (frame.type, frame.place) == (WATER, "Beira")
