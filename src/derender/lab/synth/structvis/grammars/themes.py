"""Words for the diagrams whose parts have names. One diagram keeps to one theme."""

from __future__ import annotations

from typing import NamedTuple

from derender.lab.synth.structvis.subject import words


class Theme(NamedTuple):
    name: str
    things: list[str]
    actors: list[str]


def _theme(name: str, things: str, actors: str) -> Theme:
    return Theme(name, words(things), words(actors))


THEMES = (
    _theme(
        "Shop",
        "Order, Invoice, Product, Basket, Payment, Refund, Voucher, Parcel",
        "Customer, Store, Bank, Depot, Courier",
    ),
    _theme(
        "Clinic", "Visit, Record, Referral, Sample, Scan, Bill, Ward, Dose", "Patient, Doctor, Lab, Pharmacy, Insurer"
    ),
    _theme(
        "Library",
        "Book, Loan, Fine, Shelf, Journal, Request, Card, Branch",
        "Reader, Desk, Catalogue, Archive, Publisher",
    ),
    _theme("Airline", "Flight, Ticket, Seat, Bag, Route, Meal, Booking, Permit", "Traveller, Agent, Gate, Tower, Crew"),
    _theme(
        "School", "Course, Exam, Grade, Lesson, Essay, Room, Diploma, Form", "Student, Tutor, Office, Portal, Registrar"
    ),
    _theme(
        "Factory",
        "Part, Batch, Machine, Tool, Design, Defect, Shift, Pallet",
        "Planner, Robot, Sensor, Supplier, Inspector",
    ),
    _theme("Farm", "Field, Crop, Seed, Harvest, Herd, Barn, Contract, Pump", "Farmer, Buyer, Vet, Mill, Station"),
    _theme(
        "Studio",
        "Script, Scene, Track, Poster, Budget, Trailer, Licence, Prop",
        "Director, Editor, Writer, Cinema, Sponsor",
    ),
)
VERBS = words("Check, Create, Approve, Review, Update, Send, Archive, Plan, Prepare, Register, Inspect, Confirm")
QUALITIES = words("Cost, Quality, Risk, Timing, Demand, Safety, Rules, Staff, Storage, Trends, Owner, Size, Origin")
# Each field's type in a program, and in a database.
FIELDS = {
    "name": ("String", "varchar"),
    "code": ("String", "varchar"),
    "status": ("String", "varchar"),
    "notes": ("String", "text"),
    "count": ("int", "int"),
    "priority": ("int", "int"),
    "cost": ("double", "decimal"),
    "weight": ("double", "float"),
    "created": ("Date", "date"),
    "due": ("Date", "date"),
    "active": ("boolean", "boolean"),
}
