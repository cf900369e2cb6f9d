// The queue, one photo at a time.

import { Deck } from "./deck.js";
import { listenForFinding, startFinding } from "./find.js";
import { listenForKeys } from "./keys.js";
import { Stage } from "./stage.js";

// Enough to work through a gap in the signal, and few enough that colleagues are not left without.
const PHOTOS_AHEAD = 5;

const deck = new Deck(PHOTOS_AHEAD);
const stage = new Stage(deck);
listenForFinding(deck);
listenForKeys(deck, { first: (event) => stage.takeKey(event), otherwise: (event) => startFinding(event, deck) });
deck.start();
