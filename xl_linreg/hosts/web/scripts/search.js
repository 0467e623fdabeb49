// Finds questions by their words, as `matching` in catalogue.py does. It needs no Python, so it works at once.
import { commonWords, questions } from "./build.json";

/** The questions that share the start of a word with `words`, best first. Null if there is nothing to search by. */
export function matching(words) {
  const stems = (words.toLowerCase().match(/\w+/g) ?? []).filter((word) => !commonWords.includes(word)).map((word) => word.slice(0, 5));
  const score = ({ text, search }) => stems.filter((stem) => new RegExp(`\\b${stem}`, "i").test(`${text} ${search}`)).length;
  return stems.length === 0 ? null : questions.filter(score).sort((one, other) => score(other) - score(one));
}
