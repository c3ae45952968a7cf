"""Steps from other courses' homework, each with a false twin.

A step is its lines with ; between them, then | and what is given. Its twin is the step with one piece of text
replaced by another.
"""

HOMEWORK = {
    "Bernoulli": (
        """a = Algebra(i="N")
a.declare("x", kind="binary")
a.declare("p", given="0 < p < 1")
a.define("ell = Sum(x[i] * log(p) + (1 - x[i]) * log(1 - p), i)", "S = Sum(x[i], i)")""",
        [
            ("log(Product(p**x[i] * (1 - p)**(1 - x[i]), i)); ell", "(1 - x[i])", "(1 + x[i])"),
            ("diff(ell, p); S / p - (N - S) / (1 - p)", "p - (N", "p + (N"),
            ("diff(ell, p) = 0; S * (1 - p) = (N - S) * p; p = S / N", "S / N", "S / (N + 1)"),
            ("diff(ell, p); 0 | p = S / N", "S / N", "S / (N + 1)"),
            ("diff(ell, p, 2); -S / p**2 - (N - S) / (1 - p)**2", "-S", "S"),
            ("log(p / (1 - p)) = z; p = sigma(z)", "sigma(z)", "sigma(-z)"),
            ("(S + a - 1) / p = (N - S + b - 1) / (1 - p); p = (S + a - 1) / (N + a + b - 2)", "- 2", "- 1"),
        ],
    ),
    "Poisson and exponential": (
        """a = Algebra(i="N")
a.declare("k", kind="count")
a.declare("lam t", kind="positive")
a.define("f(n) = lam**n * exp(-lam) / factorial(n)", "ell = Sum(log(f(k[i])), i)")
a.define("L(r) = N * log(r) - r * Sum(t[i], i)")""",
        [
            ("ell; log(lam) * Sum(k[i], i) - N * lam - Sum(log(factorial(k[i])), i)", "N * lam", "lam"),
            ("diff(ell, lam) = 0; Sum(k[i], i) / lam = N; lam = Sum(k[i], i) / N", ") / N", ") * N"),
            ("f(k + 1) / f(k); lam / (k + 1)", "/ (k + 1)", "/ (k + 2)"),
            ("L'(lam) = 0; lam = N / Sum(t[i], i)", "N / Sum(t[i], i)", "Sum(t[i], i) / N"),
            ("L''(lam); -N / lam**2; < 0", "< 0", "> 0"),
            ("1 - exp(-lam * t) = 1 / 2; t = log(2) / lam", "log(2) / lam", "log(2) * lam"),
        ],
    ),
    "Gaussian": (
        """a = Algebra(i="N", n="N")
a.declare("sigma tau", kind="positive")
a.define("ell = -N * log(sigma) - Sum((x[i] - mu)**2, i) / (2 * sigma**2)", "x_bar = Sum(x[n], n) / N")""",
        [
            ("diff(ell, mu); 0 | mu = Sum(x[i], i) / N", "/ N", "/ 2"),
            ("diff(ell, mu) = 0; Sum(x[i] - mu, i) = 0; mu = x_bar", "= x_bar", "= -x_bar"),
            ("diff(ell, sigma) = 0; sigma**2 = Sum((x[i] - mu)**2, i) / N", "/ N", "/ (N + 1)"),
            ("sigma**2 = Sum(x[i]**2, i) / N; sigma = sqrt(Sum(x[i]**2, i) / N)", "= sqrt", "= -sqrt"),
            ("Sum((x[i] - mu)**2, i); Sum((x[i] - x_bar)**2, i) + N * (x_bar - mu)**2", "N *", "2 *"),
            (
                "diff(ell - mu**2 / (2 * tau**2), mu) = 0; mu = N * x_bar / (N + sigma**2 / tau**2)",
                "sigma**2 / tau**2",
                "tau**2 / sigma**2",
            ),
            ("2 * z + 1 = 0; z = -1 / 2", "-1", "1"),
            ("z**2 = 4; z = 2 | z > 0", "z > 0", "z != 0"),
            ("tau * z * (z - 1) = 0; z**2 = z", "z**2 = z", "z = 1"),
        ],
    ),
    "moments": (
        """a = Algebra(i="N", n="N")
a.declare("X Y Z T", kind="random")
a.declare("B", kind="random, binary")
a.declare("b")
a.declare("R", kind="random, positive")
a.declare("V", "d", kind="random")
a.declare("w", "d")
a.declare("A", "m", "d")
a.define("bias = E(T) - theta", "eps = Z - E(Z)")""",
        [
            ("E(a * X + b); a * E(X) + b", "E(X) + b", "X + b"),
            ("Var(X); E((X - E(X))**2); E(X**2) - E(X)**2", "- E(X)**2", "+ E(X)**2"),
            ("Var(a * X + b); a**2 * Var(X)", "a**2", "a"),
            ("Var(X + Y); Var(X) + Var(Y) + 2 * Cov(X, Y)", " + 2 * Cov(X, Y)", ""),
            ("Cov(X, Y); E(X * Y) - E(X) * E(Y)", "E(X * Y) - E(X) * E(Y)", "0"),
            ("E((T - theta)**2); Var(T) + bias**2", "bias**2", "bias"),
            ("E((c + eps)**2); c**2 + Var(eps)", "Var(eps)", "E(eps)"),
            ("Var(B); p * (1 - p) | p = E(B)", "(1 - p)", "p"),
            ("E(Sum(X[i], i) / N); mu | X[i] = mu + Z[i] - E(Z[i])", " - E(Z[i])", ""),
            ("Var(Sum(X[i], i)); Sum(Sum(Cov(X[i], X[n]), n), i)", "X[n]", "X[i]"),
            ("diff(E((X - c)**2), c) = 0; c = E(X)", "c = E(X)", "c = E(X**2)"),
            ("Var(X); >= 0", ">=", ">"),
            ("E(X**2); >= E(X)**2", ">=", "<="),
            ("E(log(R)); <= log(E(R))", "<=", ">="),
            ("Var(A @ V); A @ Var(V) @ A.T", "Var(V)", "E(V @ V.T)"),
            ("w.T @ Var(V) @ w; Var(dot(w, V)); >= 0", ">= 0", ">= 1"),
        ],
    ),
    "least squares": (
        """a = Algebra(i="N", j="d")
a.declare("X", "N", "d")
a.declare("y r", "N")
a.declare("w g mu x", "d")
a.declare("W", "N", "N", kind="symmetric")
a.declare("Sigma", "d", "d", kind="positive definite")
a.declare("I", "d", kind="identity")
a.declare("lam", kind="positive")
a.define("J(w) = (y - X @ w).T @ W @ (y - X @ w)", "R = sqnorm(y - X @ w) + lam * sqnorm(w)")
a.define("ell = -N / 2 * log(det(Sigma)) - 1 / 2 * Sum((x[i] - mu).T @ inv(Sigma) @ (x[i] - mu), i)")""",
        [
            ("grad(J(w), w); -2 * X.T @ W @ (y - X @ w)", "-2", "2"),
            (
                "grad(J(w), w) = 0; X.T @ W @ X @ w = X.T @ W @ y; w = inv(X.T @ W @ X) @ X.T @ W @ y",
                "@ X.T @ W @ y",
                "@ X.T @ y",
            ),
            ("grad(J(w), w); 0 | w = inv(X.T @ W @ X) @ X.T @ W @ y", "inv(X.T @ W @ X)", "inv(X.T @ X)"),
            ("J(w + g); J(w) + dot(grad(J(w), w), g) + g.T @ X.T @ W @ X @ g", "+ g.T", "- g.T"),
            ("grad(R, w) = 0; w = inv(X.T @ X + lam * I) @ X.T @ y", "+ lam", "- lam"),
            ("grad(R, w); -2 * X.T @ y | w = 0", "-2", "2"),
            ("grad(ell, mu) = 0; mu = Sum(x[i], i) / N", "/ N", "/ 2"),
            ("grad(ell, Sigma) = 0; Sigma = Sum((x[i] - mu) @ (x[i] - mu).T, i) / N", "/ N", "/ 2"),
            ("diff(Sum(r[i] * (y[i] - b)**2, i), b) = 0; b = dot(r, y) / Sum(r[i], i)", "Sum(r[i], i)", "N"),
            ("X.T @ (y - X @ w) = 0; X.T @ X @ w = X.T @ y", "X.T @ X @ w = X.T @ y", "w = 0"),
        ],
    ),
    "activations and boosting": (
        """a = Algebra()
a.declare("eps", given="0 < eps < 1")
a.define("f(z) = z**2", "softplus(z) = log(1 + exp(z))", "relu(z) = max(z, 0)")
a.define("H(p) = -p * log(p) - (1 - p) * log(1 - p)", "K(u, v) = (1 + u * v)**2")""",
        [
            ("f(a + b); f(a) + 2 * a * b + f(b)", "2 * a * b + ", ""),
            ("f(f(z)); z**4", "4", "2"),
            ("softplus'(2 * z); sigma(2 * z)", "; sigma", "; 2 * sigma"),
            ("softplus(z) - softplus(-z); z", ") - s", ") + s"),
            ("relu(z) + relu(-z); abs(z)", "abs(z)", "z"),
            ("H'(eps) = 0; eps = 1 / 2", "1 / 2", "1 / 4"),
            ("K(v, u + 1); (1 + v * u + v)**2", "+ v)", "+ u)"),
            (
                "diff((1 - eps) * exp(-z) + eps * exp(z), z) = 0; z = log((1 - eps) / eps) / 2",
                "eps) / 2",
                "eps)",
            ),
        ],
    ),
}
