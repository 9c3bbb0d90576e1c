vcl 4.1;
# Written by rackc for demo. Change the model, not this file.
# Start it with: varnishd -a :80 -f FILE

import directors;

probe health {
    .url = "/health";
}

# web-1
backend at_10_77_0_2 {
    .host = "10.77.0.2";
    .port = "8080";
    .probe = health;
}

# web-2
backend at_10_77_0_3 {
    .host = "10.77.0.3";
    .port = "8080";
    .probe = health;
}

# web-3
backend at_10_77_0_4 {
    .host = "10.77.0.4";
    .port = "8080";
    .probe = health;
}

sub vcl_init {
    new pool = directors.round_robin();
    pool.add_backend(at_10_77_0_2);
    pool.add_backend(at_10_77_0_3);
    pool.add_backend(at_10_77_0_4);
}

sub vcl_recv {
    set req.backend_hint = pool.backend();
}
