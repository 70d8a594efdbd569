// Who is on which face of one photo, as the user sees and changes it.
//
// What the user says of a face is an answer, and is saved. Names that only move aside for it, or
// shift along a row, are suggestions like the namer's, until the user accepts them.

export const isSame = (one, other) =>
  Boolean(one && other) && (one.id && other.id ? one.id === other.id : one.name === other.name);

function seatOf(face) {
  if (face.verdict === "nobody" || face.verdict === "not_a_face") return { kind: face.verdict };
  if (!face.proposed) return { kind: "unknown" };
  const { person, p: probability } = face.proposed;
  const isOwn = isSame(person, face.person);
  return { kind: isOwn ? face.status : "suggested", person, probability };
}

const suggesting = (person) => (person ? { kind: "suggested", person } : { kind: "unknown" });

export class Seating {
  constructor(photo) {
    this.photo = photo;
    // By face id: {kind, person, probability}. Replaced and never changed, so that undo can keep it.
    this.seats = new Map(photo.faces.map((face) => [face.id, seatOf(face)]));
    this.hidden = photo.mentions.filter((one) => one.is_hidden).map((one) => one.person);
    // Whom the project has on each face, which a shift leaves as it is.
    this.held = new Map(photo.faces.map((face) => [face.id, face.person]));
  }

  // Returns a function that comes back to this moment.
  mark() {
    const then = { seats: new Map(this.seats), hidden: [...this.hidden], held: new Map(this.held) };
    return () => Object.assign(this, then);
  }

  of = (face) => this.seats.get(face.id);
  faceOf = (person) => this.photo.faces.find((face) => isSame(this.of(face).person, person));
  ofKind = (...kinds) => this.photo.faces.filter((face) => kinds.includes(this.of(face).kind));
  isHidden = (person) => this.hidden.some((one) => isSame(one, person));

  get listed() {
    const people = this.photo.mentions.map((one) => one.person).filter(Boolean);
    return people.filter((one, i) => people.findIndex((other) => isSame(one, other)) === i);
  }

  get unused() {
    return this.listed.filter((person) => !this.faceOf(person) && !this.isHidden(person));
  }

  // The faces for which `other` has a name that is not shown here.
  news(other) {
    return this.ofKind("suggested", "named", "unknown").filter((face) => {
      const { person } = other.seats.get(face.id) ?? {};
      return person && !isSame(person, this.of(face).person);
    });
  }

  // Each of the following returns the answers to save.

  say(face, action, person) {
    const kind = { confirm: "confirmed", reject: "unknown", clear: "unknown" }[action] ?? action;
    const kept = action === "confirm" ? person : undefined;
    this.seats.set(face.id, { kind, person: kept, isAnswered: action !== "clear" });
    this.held.set(face.id, kept);
    this.hidden = this.hidden.filter((one) => !isSame(one, kept));
    return [{ face, action, person }];
  }

  // The face that had this name takes the other's in exchange.
  give(face, person) {
    const [from, displaced] = [this.faceOf(person), this.of(face).person];
    const answers = this.say(face, "confirm", person);
    if (!from || from === face) return answers;
    if (this.of(from).kind === "confirmed")
      return [
        ...answers,
        ...(displaced ? this.say(from, "confirm", displaced) : this.say(from, "reject", person)),
      ];
    this.seats.set(from.id, suggesting(displaced));
    return answers;
  }

  hide(person) {
    const face = this.faceOf(person);
    this.hidden.push(person);
    return face ? this.say(face, "reject", person) : [];
  }

  // A face that a shift left bare is not whom it had, unless that name is now confirmed elsewhere.
  accept(faces) {
    const answers = faces.flatMap((face) => this.say(face, "confirm", this.of(face).person));
    return [
      ...answers,
      ...this.bared.flatMap((face) => this.say(face, "reject", this.held.get(face.id))),
    ];
  }

  get bared() {
    return this.ofKind("unknown").filter(
      (face) => this.of(face).isShifted && this.held.get(face.id),
    );
  }

  // Moves the names from this face to the end of its row by one: 1 is to the right, and -1 to the
  // left. A gap takes up a shift to the right. The face left bare gets the caption's next name.
  shift(face, step) {
    const row = this.photo.faces.filter(
      (one) => one.row === face.row && this.of(one).kind !== "not_a_face",
    );
    let faces = row.slice(row.indexOf(face));
    const gap = faces.findIndex((one, i) => i > 0 && !this.of(one).person);
    if (step > 0 && gap > 0) faces = faces.slice(0, gap + 1);
    if (step < 0) faces.reverse();
    const names = faces.map((one) => this.of(one).person);
    const next = this.listed[this.listed.findIndex((one) => isSame(one, names[0])) - step];
    const first = names[0] && this.unused.includes(next) ? next : undefined;
    faces.forEach((one, i) =>
      this.seats.set(one.id, { ...suggesting(i ? names[i - 1] : first), isShifted: true }),
    );
  }
}
