package config

import (
	"net/url"
	"regexp"
	"strings"

	"stsql/internal/diag"
)

const scheme = "kafka://"

// IsURL reports whether text starts with kafka://.
func IsURL(text string) bool {
	return len(text) >= len(scheme) && strings.EqualFold(text[:len(scheme)], scheme)
}

// ParseURL turns kafka://[user:password@]host:9092[,host:9092…][/topic][?option=value&…] into
// options, which it does not check. A plus sign is itself, as in a zone's offset.
func ParseURL(text string) (map[string]string, error) {
	malformed := func(problem string) error {
		return diag.Errorf("malformed Kafka URL: %s", problem).
			Hintf("write 'kafka://host:9092/topic?option=value', with %%2F, %%3F, %%40, %%26 and %%25 for / ? @ & and %% in a value")
	}
	if !IsURL(text) {
		return nil, malformed("it does not start with " + scheme)
	}
	place, query, _ := strings.Cut(text[len(scheme):], "?")
	brokers, topic, _ := strings.Cut(place, "/")
	var pairs [][2]string
	if at := strings.LastIndexByte(brokers, '@'); at >= 0 {
		username, password, _ := strings.Cut(brokers[:at], ":")
		pairs = append(pairs, [2]string{"sasl_username", username}, [2]string{"sasl_password", password})
		brokers = brokers[at+1:]
	} else if strings.Contains(text, "@") && !endsWithAddress.MatchString(brokers) || strings.Contains(topic, "@") {
		// What looks like a broker or a topic would be a part of the password.
		return nil, malformed("a password has a / or a ? in it")
	}
	if brokers == "" {
		return nil, malformed("it names no broker")
	}
	pairs = append(pairs, [2]string{"connector", "kafka"}, [2]string{"brokers", brokers})
	if topic = strings.TrimSuffix(topic, "/"); topic != "" {
		pairs = append(pairs, [2]string{"topic", topic})
	}
	for _, pair := range strings.FieldsFunc(query, func(r rune) bool { return r == '&' }) {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, malformed("an option has no value")
		}
		pairs = append(pairs, [2]string{strings.ToLower(name), value})
	}
	options := map[string]string{}
	for _, pair := range pairs {
		name := pair[0]
		value, err := url.PathUnescape(pair[1])
		if err != nil {
			return nil, malformed("a % in " + name + " is not followed by two hexadecimal digits")
		}
		if _, repeated := options[name]; repeated {
			return nil, malformed("it gives " + name + " twice")
		}
		options[name] = value
	}
	return options, nil
}

var endsWithAddress = regexp.MustCompile(`(^[^:]*|:[0-9]+|\])$`)
