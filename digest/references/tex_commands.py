"""The TeX commands that an exported reference may use: those of a bare article, and those that we can stand in for."""

# Formulas' commands without arguments.
MATH_SYMBOLS = frozenset(
    """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi rho varrho
    sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega
    ell hbar imath jmath Re Im aleph wp partial nabla infty prime emptyset forall exists neg sharp flat natural top bot
    angle triangle backslash to gets mapsto rightarrow leftarrow leftrightarrow Rightarrow Leftarrow Leftrightarrow
    longrightarrow longleftarrow longleftrightarrow hookrightarrow uparrow downarrow rightleftharpoons times div pm mp
    cdot ast star circ bullet odot oplus ominus otimes wedge vee land lor cap cup sqcup setminus dagger ddagger wr
    diamond le leq ge geq ne neq ll gg sim simeq approx cong equiv propto perp parallel mid in notin ni subset subseteq
    supset supseteq prec preceq succ succeq models vdash asymp sum prod coprod int oint bigcup bigcap bigoplus bigotimes
    bigwedge bigvee langle rangle lfloor rfloor lceil rceil lbrack rbrack vert Vert cdots colon log ln lg exp sin cos
    tan cot sinh cosh tanh arcsin arccos arctan max min sup inf lim det dim ker deg gcd hom arg Pr bmod displaystyle
    textstyle scriptstyle cal ; : > | lesssim gtrsim leqslant geqslant boxtimes rtimes ltimes square varnothing
    varkappa lvert rvert lVert rVert""".split()
)
# How many arguments each takes. They are formulas too.
MATH_COMMANDS = {
    **dict.fromkeys("bar hat tilde vec dot ddot check breve acute grave mathring sqrt overline".split(), 1),
    **dict.fromkeys("widetilde widehat overrightarrow mathrm mathbf mathit mathsf mathtt mathcal mathop".split(), 1),
    **dict.fromkeys("mathbb mathfrak mathscr mathds boldsymbol bm pmb operatorname pmod".split(), 1),
    **dict.fromkeys("frac tfrac dfrac binom stackrel".split(), 2),
}
# Allowed in a formula and outside one. An argument is text.
ANYWHERE = {
    **dict.fromkeys([*"rm it bf sf tt sc ldots dots quad qquad dag ddag S P & % $ # _ , !".split(), " "], 0),
    **dict.fromkeys("text mbox emph textit textbf textrm textsf texttt textsc textsl textup textnormal".split(), 1),
    **dict.fromkeys(("textsuperscript", "textsubscript"), 1),
}
TEXT_SYMBOLS = frozenset(
    """o O l L i j ss ae AE oe OE aa AA dh DH dj DJ th TH ng NG em LaTeX TeX - /
    textendash textemdash textquoteleft textquoteright textquotedblleft textquotedblright textdegree texttimes
    textpm textmu textregistered texttrademark textcopyright textperiodcentered textbullet textellipsis
    textexclamdown textquestiondown textsterling texteuro textonehalf guillemotleft guillemotright""".split()
)
ACCENTS = frozenset("'`\"^~=.bcdHkruv")

_FROM_PACKAGES = {
    **dict.fromkeys(("mathbb", "mathds", "mathfrak", "boldsymbol", "bm", "pmb"), r"{\mathbf}"),
    **dict.fromkeys(("tfrac", "dfrac"), r"{\frac}"),
    **dict.fromkeys(("lvert", "rvert"), "{|}"),
    **dict.fromkeys(("lVert", "rVert"), r"{\|}"),
    **{"mathscr": r"{\mathcal}", "operatorname": r"{\mathrm}", "text": r"{\textrm}", "binom": r"[2]{{#1\choose#2}}"},
    **{
        "lesssim": r"{\stackrel{<}{\sim}}",
        "gtrsim": r"{\stackrel{>}{\sim}}",
        "leqslant": r"{\le}",
        "geqslant": r"{\ge}",
    },
    **{"boxtimes": r"{\fbox{$\times$}}", "rtimes": r"{\times\!|}", "ltimes": r"{|\!\times}"},
    **{"varnothing": r"{\emptyset}", "varkappa": r"{\kappa}", "square": r"{\fbox{}}"},
}
# LaTeX's default fonts lack these.
_FROM_OTHER_FONTS = {
    **{"k": "[1]{#1}", "dh": "{d}", "DH": "{D}", "dj": "{d}", "DJ": "{D}", "th": "{th}", "TH": "{Th}"},
    **{"ng": "{ng}", "NG": "{Ng}", "guillemotleft": "{``}", "guillemotright": "{''}"},
}
# Each takes effect only where the document has nothing better.
STAND_INS = {
    **{name: rf"\providecommand{{\{name}}}{meaning}" for name, meaning in _FROM_PACKAGES.items()},
    **{name: rf"\ProvideTextCommandDefault{{\{name}}}{meaning}" for name, meaning in _FROM_OTHER_FONTS.items()},
}
# pdfLaTeX then prints ? for a character that it lacks, such as a Chinese one, and goes on. Other engines ignore it.
FOR_OTHER_CHARACTERS = r"\expandafter\def\csname UTFviii@undefined@err\endcsname#1{?}\def\TextSymbolUnavailable#1{?}"
