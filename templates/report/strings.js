// Every string of the page, in English and then in French.
//
// `{name}` is filled in, and `[one|several]` follows the number `{n}`. A space before `:` does not break.

/** @satisfies {Record<string, [string, string]>} */
export const STRINGS = {
  otherLanguage: ["Français", "English"],
  title: ["Geocoding of {input}", "Géocodage de {input}"],
  run: [
    "By {geocoder}. A row is trusted when the place found is the address asked for, with a score of {cutoff} or more.",
    "Par {geocoder}. Une ligne est fiable quand le lieu trouvé est bien l’adresse demandée, avec un score d’au moins {cutoff}.",
  ],

  headline: ["{share} trusted", "{share} fiables"],
  trustedRows: ["{trusted} of {n} [row|rows]", "{trusted} sur {n} [ligne|lignes]"],
  "outcome.house": ["at the house", "au numéro"],
  "outcome.street": ["at the street", "à la voie"],
  "outcome.town": ["at the town", "à la commune"],
  "outcome.decided": ["placed by a decision", "sur décision"],
  "outcome.review": ["to review", "à vérifier"],
  "outcome.rejected": ["rejected", "en rejet"],
  changedRows: [
    "Among the trusted rows, {n} [has|have] changes.",
    "Parmi les lignes fiables, {n} [présente|présentent] un écart.",
  ],
  unlisted: [
    "This list is too long for one page: {n} [row is|rows are] in the output only.",
    "Cette liste est trop longue pour une page : {n} [ligne ne figure|lignes ne figurent] que dans le résultat.",
  ],
  reasons: ["Why rows need a review", "Pourquoi vérifier"],
  scores: ["Rows by score", "Lignes par score"],
  bestScore: [
    "Best candidate: {n} trusted, before decisions",
    "Meilleur candidat : {n} [fiable|fiables], avant décisions",
  ],
  rawScore: ["Raw text: {n} at the cutoff or above", "Texte brut : {n} au seuil ou au-dessus"],
  noScore: ["none", "aucun"],
  cutoff: ["cutoff", "seuil"],

  rowsToShow: ["Rows to show", "Lignes à afficher"],
  "tab.review": ["To review", "À vérifier"],
  "tab.changed": ["With changes", "Avec écart"],
  "tab.decided": ["Decided", "Décidées"],
  "tab.all": ["All", "Toutes"],
  search: ["Search a name, id, address or row", "Chercher un nom, code, lieu ou n°"],
  detail: ["Reason or change", "Motif ou écart"],
  anyDetail: ["Any reason or change", "Tout motif ou écart"],
  clearArea: ["Stop showing only this place", "Ne plus se limiter à ce lieu"],
  hint: [
    "Open a row to decide it. Keys: ↓ ↑ move, 1 to 9 pick, C town’s centre, P position, R reject, U undo, / search.",
    "Ouvrez une ligne pour décider. Touches : ↓ ↑ parcourir, 1 à 9 choisir, C centre, P position, R rejeter, U annuler, / chercher.",
  ],
  shown: ["{first} to {last} of {n}", "{first} à {last} sur {n}"],
  noRows: ["No row matches.", "Aucune ligne ne correspond."],
  previous: ["Previous", "Précédentes"],
  next: ["Next", "Suivantes"],

  rowNumber: ["Row {number}", "Ligne {number}"],
  outputNumber: ["Row {number} of the output.", "Ligne {number} du résultat."],
  noAddress: ["(no address)", "(sans adresse)"],
  readAs: ["Read as: {query}.", "Lue ainsi : {query}."],
  sameAddress: [
    "A decision holds for the {n} rows with this address.",
    "La décision vaut pour les {n} lignes qui ont cette adresse.",
  ],
  trusted: ["Trusted", "Fiable"],
  decided: ["Decided", "Décidée"],
  overrule: ["Keep this place, or overrule it.", "Gardez ce lieu, ou remplacez-le."],
  lostPlace: ["It was {label}.", "C’était {label}."],
  score: ["score {score}", "score {score}"],
  confidence: ["confidence {share}", "confiance {share}"],
  radius: ["±\u00a0{distance}", "±\u00a0{distance}"],
  fromCentre: ["{distance} from the centre", "à {distance} du centre"],
  fromFirst: ["{distance} from no. 1", "à {distance} du n° 1"],
  fromPlace: ["{distance} from {place}", "à {distance} de : {place}"],
  centreOf: ["Centre of {town}", "Centre : {town}"],
  streetMap: ["Map ↗", "Plan ↗"],
  openStreetMap: ["Open this position in OpenStreetMap", "Ouvrir cette position dans OpenStreetMap"],
  position: ["Latitude, longitude", "Latitude, longitude"],
  usePosition: ["Place here", "Placer ici"],
  badPosition: [
    "Type a latitude and a longitude in degrees, such as 48.8441, 2.3088.",
    "Saisissez une latitude et une longitude en degrés, par exemple 48.8441, 2.3088.",
  ],
  swappedPosition: [
    "The latitude comes first. This position is in France only the other way round.",
    "La latitude vient en premier. Cette position n’est en France que dans l’autre sens.",
  ],
  reject: ["Reject: give no position", "Rejeter : aucune position"],
  removeDecision: ["Remove the decision", "Retirer la décision"],

  "kind.housenumber": ["house", "numéro"],
  "kind.street": ["street", "voie"],
  "kind.locality": ["hamlet", "lieu-dit"],
  "kind.municipality": ["town", "commune"],

  // The changes, and then the reasons, by their names in the output.
  "detail.number": ["Number not found", "Numéro introuvable"],
  "detail.suffix": ["Suffix changed", "Indice différent"],
  "detail.street_type": ["Street type changed", "Type de voie différent"],
  "detail.street": ["Street changed", "Voie différente"],
  "detail.postcode": ["Postcode changed", "Code postal différent"],
  "detail.town": ["Town changed", "Commune différente"],

  "detail.tie": ["Several places fit", "Plusieurs lieux possibles"],
  "detail.other_department": ["Other department", "Autre département"],
  "detail.other_town": ["Other town", "Autre commune"],
  "detail.other_street": ["Other street", "Autre voie"],
  "detail.other_number": ["Other number", "Autre numéro"],
  "detail.town_only": ["Only the town found", "Commune seule trouvée"],
  "detail.no_town": ["No town or postcode", "Ni commune ni code postal"],
  "detail.unsure_parse": ["Ambiguous text", "Texte ambigu"],
  "detail.low_score": ["Score under the cutoff", "Score sous le seuil"],
  "detail.not_found": ["Nothing found", "Introuvable"],
  "detail.not_indexed": ["Not in the index", "Hors de l’index"],
  "detail.abroad": ["Abroad", "À l’étranger"],
  "detail.no_query": ["No address", "Pas d’adresse"],
  "detail.error": ["Error", "Erreur"],
  "detail.rejected": ["Rejected", "Rejetée"],
  "detail.place_gone": ["Chosen place is gone", "Lieu choisi disparu"],

  "advice.tie": [
    "Nothing in an address tells these places apart. Pick one here.",
    "Rien dans une adresse ne distingue ces lieux. Choisissez-en un ici.",
  ],
  "advice.tie.postcode": [
    "Pick a place, or give the list its postcode, such as “{example}”.",
    "Choisissez un lieu, ou indiquez son code postal dans la liste, par exemple « {example} ».",
  ],
  "advice.tie.town": [
    "Pick a place, or write its town in the list, such as “{example}”.",
    "Choisissez un lieu, ou écrivez sa commune dans la liste, par exemple « {example} ».",
  ],
  "advice.tie.street": [
    "Pick a place, or write its street in full in the list, such as “{example}”.",
    "Choisissez un lieu, ou écrivez sa voie en entier dans la liste, par exemple « {example} ».",
  ],
  "advice.other_department": [
    "The best candidate is outside the address’s department. Check that the postcode is the town’s.",
    "Le meilleur candidat est hors du département de l’adresse. Vérifiez que le code postal est celui de la commune.",
  ],
  "advice.other_town": [
    "The best candidate is in another town. Pick it only if the list has the wrong town.",
    "Le meilleur candidat est dans une autre commune. Ne le choisissez que si la liste se trompe de commune.",
  ],
  "advice.other_street": [
    "No street of the town has this name. Pick a candidate only if it is the street meant.",
    "Aucune voie de la commune ne porte ce nom. Ne choisissez un candidat que si c’est la voie voulue.",
  ],
  "advice.other_number": [
    "The best candidate has another house number. Check the number and its suffix.",
    "Le meilleur candidat porte un autre numéro. Vérifiez le numéro et son indice (bis, ter…).",
  ],
  "advice.town_only": [
    "The text holds more than a town. Accept the centre, type a position, or correct the street in the list.",
    "Le texte contient plus qu’une commune. Acceptez le centre, saisissez une position, ou corrigez la voie dans la liste.",
  ],
  "advice.no_town": [
    "Add the town or the postcode in the list.",
    "Ajoutez la commune ou le code postal dans la liste.",
  ],
  "advice.unsure_parse": [
    "The text can be read in several ways, or holds several addresses. Pick the place meant, or keep one address in the list.",
    "Le texte se lit de plusieurs façons, ou contient plusieurs adresses. Choisissez le lieu voulu, ou ne gardez qu’une adresse dans la liste.",
  ],
  "advice.low_score": [
    "The candidate is not close enough to the text. Pick it if it is the place meant.",
    "Le candidat ne ressemble pas assez au texte. Choisissez-le si c’est le lieu voulu.",
  ],
  "advice.not_found": [
    "Check the spelling of the street and of the town, or type a position.",
    "Vérifiez l’orthographe de la voie et de la commune, ou saisissez une position.",
  ],
  "advice.not_indexed": [
    "The index lacks this department or commune. Build it again with that department.",
    "Ce département ou cette commune manque dans l’index. Reconstruisez-le avec ce département.",
  ],
  "advice.abroad": [
    "The address is outside France. Type its position, or reject it.",
    "L’adresse est hors de France. Saisissez sa position, ou rejetez-la.",
  ],
  "advice.no_query": [
    "The text holds nothing to look up. Fill in the address in the list.",
    "Le texte ne contient rien à chercher. Complétez l’adresse dans la liste.",
  ],
  "advice.error": [
    "Correct the row in the list, or run again if the geocoder failed.",
    "Corrigez la ligne dans la liste, ou relancez si le géocodeur a échoué.",
  ],
  "advice.place_gone": [
    "The place that was chosen is no longer in the base. Decide again.",
    "Le lieu choisi n’est plus dans la base. Décidez à nouveau.",
  ],

  map: ["Map of the rows", "Carte des lignes"],
  zoomIn: ["Zoom in", "Zoomer"],
  zoomOut: ["Zoom out", "Dézoomer"],
  rowCount: ["{n} [row|rows]", "{n} [ligne|lignes]"],
  toReview: ["{n} to review", "{n} à vérifier"],
  mapNote: [
    "Click a dot to list its rows. A row to review stands at its town’s centre.",
    "Cliquez sur un point pour lister ses lignes. Une ligne à vérifier est au centre de sa commune.",
  ],
  unplaced: ["{n} [row has|rows have] no position.", "{n} [ligne n’a|lignes n’ont] pas de position."],
  "territory.mainland": ["Mainland", "Métropole"],
  "territory.elsewhere": ["Elsewhere", "Ailleurs"],
  "territory.971": ["Guadeloupe", "Guadeloupe"],
  "territory.972": ["Martinique", "Martinique"],
  "territory.973": ["French Guiana", "Guyane"],
  "territory.974": ["Réunion", "La Réunion"],
  "territory.976": ["Mayotte", "Mayotte"],

  left: ["{n} [row|rows] left to review", "{n} [ligne|lignes] à vérifier"],
  unsaved: ["{n} [decision|decisions] to save", "{n} à enregistrer"],
  noStorage: [
    "This browser cannot keep them: save before you leave.",
    "Ce navigateur ne peut pas les garder : enregistrez avant de partir.",
  ],
  undo: ["Undo", "Annuler"],
  save: ["Save decisions", "Enregistrer"],
  nextTitle: ["What to run next", "Et maintenant"],
  nextMove: [
    "Your browser has downloaded {file}, with {n} [decision|decisions]. Move it to where this command looks for it, in place of any older one, and run:",
    "Votre navigateur a téléchargé {file}, qui contient {n} [décision|décisions]. Placez-le là où cette commande le cherche, à la place de l’ancien s’il y en a un, puis lancez :",
  ],
  nextTime: [
    "Keep the file, and pass it with each new version of the list. These addresses will not need a review again.",
    "Gardez ce fichier, et passez-le avec chaque nouvelle version de la liste. Ces adresses ne seront plus à vérifier.",
  ],
  copy: ["Copy the command", "Copier la commande"],
  close: ["Close", "Fermer"],
};
